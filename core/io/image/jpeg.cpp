#include "core/io/image/jpeg.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <filesystem>
#include <vector>

// Needs <cstdio> first.
#include <jpeglib.h>
// Numbers its messages by the version that <jpeglib.h> declares.
#include <jerror.h>

#include "core/base/error.h"
#include "core/base/units.h"
#include "core/io/image/exif.h"

namespace gpuworth {
namespace {

/// Above what Huffman coding can reach. libjpeg allocates for the declared size before it reads any scan.
constexpr size_t jpeg_max_pixels_per_byte = 10'000;

/// CMYK samples are stored inverted, following Photoshop.
void convert_cmyk_to_rgb(std::span<const JSAMPLE> cmyk, JSAMPLE* rgb) {
  for (size_t index = 0; index < cmyk.size(); index += 4) {
    for (size_t channel = 0; channel < 3; ++channel) *rgb++ = (cmyk[index + channel] * cmyk[index + 3] + 127) / 255;
  }
}

class JpegDecoder {
 public:
  JpegDecoder(const std::string& path, std::string_view bytes) : path_(path), bytes_(bytes) {
    state_.err = jpeg_std_error(&errors_);
    state_.client_data = this;
    errors_.error_exit = handle_error;
    errors_.emit_message = handle_message;
    jpeg_create_decompress(&state_);
  }
  JpegDecoder(const JpegDecoder&) = delete;
  JpegDecoder& operator=(const JpegDecoder&) = delete;
  ~JpegDecoder() { jpeg_destroy_decompress(&state_); }

  Extent read_header() {
    jpeg_mem_src(&state_, reinterpret_cast<const unsigned char*>(bytes_.data()), bytes_.size());
    jpeg_set_marker_processor(&state_, JPEG_APP0 + 1, read_app1_segment);
    jpeg_read_header(&state_, TRUE);
    return {1, state_.image_height, state_.image_width};
  }

  Source decode() {
    const Extent extent = read_header();
    // Truncated arithmetic-coded data decodes without a warning.
    if (state_.arith_code != FALSE) throw InputError("{}: JPEG arithmetic coding is not supported", path_);
    require_fits(path_, ElementType::rgb8, extent);
    if (extent.elements() / jpeg_max_pixels_per_byte > bytes_.size())
      throw_error(fmt::format("{} cannot hold {}x{} pixels", format_bytes(bytes_.size()), extent.columns, extent.rows));
    const bool is_cmyk = state_.out_color_space == JCS_CMYK;
    if (!is_cmyk) state_.out_color_space = JCS_RGB;
    state_.buffered_image = jpeg_has_multiple_scans(&state_);
    jpeg_start_decompress(&state_);
    if (state_.buffered_image != FALSE) read_scans();

    HostMemory pixels(3 * extent.elements());
    std::vector<JSAMPLE> cmyk(4 * extent.columns);
    for (size_t row = 0; row < extent.rows; ++row) {
      auto* rgb = reinterpret_cast<JSAMPLE*>(&pixels.bytes()[3 * row * extent.columns]);
      JSAMPROW line = is_cmyk ? cmyk.data() : rgb;
      jpeg_read_scanlines(&state_, &line, 1);
      if (is_cmyk) convert_cmyk_to_rgb(cmyk, rgb);
    }
    // No jpeg_finish_decompress: without an EOI marker, it would parse the trailer as segments.
    if (has_decoded_trailer()) throw_error("the last scan ends in padding or text, and there is no EOI marker");
    return apply_exif_orientation(
        source_owning(std::filesystem::path(path_).filename(), ElementType::rgb8, extent, std::move(pixels)), exif_);
  }

 private:
  [[noreturn]] void throw_error(std::string_view cause) const {
    throw InputError("{}: the JPEG is damaged or cut short ({})", path_, cause);
  }

  [[noreturn]] static void handle_error(j_common_ptr state) {
    std::array<char, JMSG_LENGTH_MAX> cause{};
    state->err->format_message(state, cause.data());
    static_cast<JpegDecoder*>(state->client_data)->throw_error(cause.data());
  }

  /// Throws for the warnings that mean lost data. The entropy decoder reads ahead, so the end of the file is not one
  /// of them in a scan; JWRN_HIT_MARKER follows if it needed those bits.
  static void handle_message(j_common_ptr state, int /*level*/) {
    constexpr std::array data_loss_codes{JWRN_HIT_MARKER, JWRN_HUFF_BAD_CODE, JWRN_MUST_RESYNC};
    if (std::ranges::contains(data_loss_codes, state->err->msg_code)) handle_error(state);
    if (state->err->msg_code != JWRN_JPEG_EOF) return;
    auto& decoder = *static_cast<JpegDecoder*>(state->client_data);
    decoder.reached_end_of_file_ = true;
    if (decoder.state_.input_scan_number == 0) handle_error(state);
  }

  /// Keeps the first EXIF segment before the first scan. XMP uses the same marker.
  static boolean read_app1_segment(j_decompress_ptr state) {
    auto& decoder = *static_cast<JpegDecoder*>(state->client_data);
    const std::string_view unread = decoder.bytes_.substr(decoder.get_offset());
    const size_t length =
        unread.size() < 2 ? 2 : std::max(2, static_cast<uint8_t>(unread[0]) << 8 | static_cast<uint8_t>(unread[1]));
    if (length > unread.size()) decoder.throw_error("the file ends in an APP1 segment");
    const std::string_view payload = unread.substr(2, length - 2);
    if (decoder.exif_.empty() && state->input_scan_number == 0 && payload.starts_with(exif_identifier))
      decoder.exif_ = payload;
    state->src->skip_input_data(state, static_cast<long>(length));
    return TRUE;
  }

  [[nodiscard]] size_t get_offset() const {
    return bytes_.size() - (reached_end_of_file_ ? 0 : state_.src->bytes_in_buffer);
  }

  [[nodiscard]] bool has_all_coefficients() const {
    for (int index = 0; index < state_.num_components; ++index) {
      // libjpeg sets `quant_table` in a component's first scan. `coef_bits` counts each coefficient's missing bits.
      if (state_.comp_info[index].quant_table == nullptr) return false;
      if (state_.coef_bits != nullptr && std::ranges::count(state_.coef_bits[index], 0) < DCTSIZE2) return false;
    }
    return true;
  }

  /// Reads a multi-scan file up to the scan that completes the image.
  void read_scans() {
    for (int status = JPEG_REACHED_SOS; status != JPEG_SCAN_COMPLETED || !has_all_coefficients();) {
      status = jpeg_consume_input(&state_);
      if (status == JPEG_REACHED_EOI) throw_error("its last scans are missing");
    }
    jpeg_start_output(&state_, state_.input_scan_number);
  }

  /// Zero padding or a text trailer after a truncated scan is valid Huffman data. Without an EOI marker, the only
  /// evidence is that the last bytes consumed do not look compressed. At most 8 of them are read-ahead.
  [[nodiscard]] bool has_decoded_trailer() const {
    constexpr size_t window_size = 18;
    const std::string_view from_window = bytes_.substr(get_offset() - std::min(get_offset(), window_size));
    return std::ranges::all_of(from_window.substr(0, window_size),
                               [](char byte) { return byte == 0 || (byte >= ' ' && byte <= '~'); }) &&
           !from_window.contains("\xFF\xD9");
  }

  const std::string& path_;
  std::string_view bytes_;
  std::string_view exif_;
  bool reached_end_of_file_ = false;
  jpeg_error_mgr errors_{};
  jpeg_decompress_struct state_{};
};

}  // namespace

void check_jpeg_header(const std::string& path, std::string_view head) {
  Extent extent;
  try {
    extent = JpegDecoder(path, head).read_header();
  } catch (const InputError&) {
    return;  // `decode_jpeg` reports the error if the whole file has it too.
  }
  require_fits(path, ElementType::rgb8, extent);
}

Source decode_jpeg(const std::string& path, std::string_view bytes) { return JpegDecoder(path, bytes).decode(); }

}  // namespace gpuworth
