// libpng only warns of a bad CRC in tRNS or eXIf, and skips an Adler-32 that lies beyond its input buffer when the
// last row is complete. So the chunks are validated here, and libpng gets only those that define pixels, with the
// image data as one IDAT chunk.

#include "core/io/image/png.h"

#include <libdeflate.h>
#include <png.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>

#include "core/base/error.h"
#include "core/io/image/exif.h"

namespace gpuworth {
namespace {

constexpr std::string_view png_signature = "\x89PNG\r\n\x1a\n";
constexpr size_t png_chunk_overhead = 12;  // Length, type and CRC.
constexpr size_t png_header_size = png_signature.size() + png_chunk_overhead + 13;
constexpr size_t png_max_sample_count = size_t{1} << 30;
constexpr size_t png_max_pixels_per_byte = size_t{1032} * 8;  // Deflate's highest ratio, at 1 bit per pixel.

[[noreturn]] void throw_png_error(const std::string& path, std::string_view cause) {
  throw InputError("{}: the PNG is damaged or cut short ({})", path, cause);
}

uint32_t read_png_uint32(std::string_view bytes, size_t offset) {
  return png_get_uint_32(reinterpret_cast<png_const_bytep>(bytes.data() + offset));
}

struct PngChunk {
  std::string_view bytes;  ///< From the length to the CRC.
  std::string_view type;
  std::string_view data;
};

/// Throws for a CRC mismatch, except in chunk types that do not affect the decoded pixels.
PngChunk read_png_chunk(const std::string& path, std::string_view file, size_t offset) {
  constexpr std::array<std::string_view, 14> ignored_types{"IEND", "bKGD", "cHRM", "gAMA", "hIST", "iCCP", "iTXt",
                                                           "pHYs", "sBIT", "sPLT", "sRGB", "tEXt", "tIME", "zTXt"};
  const size_t remaining = file.size() - offset;
  if (remaining < png_chunk_overhead || read_png_uint32(file, offset) > remaining - png_chunk_overhead)
    throw_png_error(path, "the file ends before the IEND chunk");
  const size_t length = read_png_uint32(file, offset);
  const PngChunk chunk{file.substr(offset, png_chunk_overhead + length), file.substr(offset + 4, 4),
                       file.substr(offset + 8, length)};
  if (!std::ranges::all_of(chunk.type, [](char letter) { return (letter | 0x20) >= 'a' && (letter | 0x20) <= 'z'; }))
    throw_png_error(path, fmt::format("invalid chunk type at byte {}", offset));
  if (!std::ranges::contains(ignored_types, chunk.type) &&
      libdeflate_crc32(0, chunk.type.data(), 4 + length) != read_png_uint32(chunk.bytes, 8 + length))
    throw_png_error(path, fmt::format("CRC mismatch in the {} chunk at byte {}", chunk.type, offset));
  return chunk;
}

struct PngHeader {
  Extent extent;
  int color_type = 0;
};

PngHeader parse_png_header(const std::string& path, std::string_view head) {
  if (!head.starts_with(png_signature)) throw_png_error(path, "invalid signature");
  if (head.substr(png_signature.size(), 8) != std::string_view("\0\0\0\15IHDR", 8))
    throw_png_error(path, "the first chunk is not a valid IHDR");
  const std::string_view data = read_png_chunk(path, head, png_signature.size()).data;
  const PngHeader header{{1, read_png_uint32(data, 4), read_png_uint32(data, 0)}, data[9]};
  const bool has_alpha = (header.color_type & PNG_COLOR_MASK_ALPHA) != 0;
  const bool is_truecolor = (header.color_type & ~PNG_COLOR_MASK_ALPHA) == PNG_COLOR_TYPE_RGB;
  if (header.extent.elements() > png_max_sample_count / ((is_truecolor ? 3 : 1) + (has_alpha ? 1 : 0))) {
    throw InputError("{} is {}x{} pixels, past the limit of 1 GiB of pixels in a PNG", path, header.extent.columns,
                     header.extent.rows);
  }
  require_fits(path, has_alpha ? ElementType::rgba8 : ElementType::rgb8, header.extent);
  return header;
}

struct PngContents {
  std::string stream;  ///< The signature, IHDR, PLTE, tRNS and one IDAT chunk without a valid CRC.
  size_t compressed_size = 0;
  bool has_transparency_chunk = false;
  std::string_view exif;
};

PngContents parse_png_chunks(const std::string& path, std::string_view file, const PngHeader& header) {
  PngContents contents;
  std::string& stream = contents.stream;
  stream.reserve(file.size());
  stream = file.substr(0, png_header_size);
  std::string_view transparency;
  size_t data_offset = 0;
  for (size_t offset = png_header_size;;) {
    const PngChunk chunk = read_png_chunk(path, file, offset);
    offset += chunk.bytes.size();
    if (chunk.type == "IEND") break;
    if (chunk.type == "IDAT") {
      if (data_offset == 0) data_offset = stream.append(transparency).append("\0\0\0\0IDAT", 8).size();
      stream += chunk.data;
    } else if (chunk.type == "PLTE") {
      if (header.color_type == PNG_COLOR_TYPE_PALETTE && data_offset == 0) stream += chunk.bytes;
    } else if (chunk.type == "tRNS") {
      if (data_offset != 0) throw_png_error(path, "tRNS chunk after the image data");
      if ((header.color_type & PNG_COLOR_MASK_ALPHA) == 0) transparency = chunk.bytes;
    } else if (chunk.type == "eXIf") {
      if (contents.exif.empty()) contents.exif = chunk.data;
    } else if (chunk.type.front() <= 'Z') {
      throw_png_error(path, fmt::format("unexpected critical chunk {}", chunk.type));
    }
  }
  if (data_offset == 0) throw_png_error(path, "no IDAT chunk");
  contents.compressed_size = stream.size() - data_offset;
  contents.has_transparency_chunk = !transparency.empty();
  png_save_uint_32(reinterpret_cast<png_bytep>(&stream[data_offset - 8]), contents.compressed_size);
  stream.append(4, '\0');
  return contents;
}

/// Owns libpng's state and provides its callbacks.
struct PngDecoder {
  PngDecoder(const std::string& file_path, std::string_view stream) : path(file_path), unread(stream) {
    png = png_create_read_struct(PNG_LIBPNG_VER_STRING, this, handle_error, handle_warning);
    info = png_create_info_struct(png);
    png_set_read_fn(png, this, read_bytes);
  }
  PngDecoder(const PngDecoder&) = delete;
  PngDecoder& operator=(const PngDecoder&) = delete;
  ~PngDecoder() { png_destroy_read_struct(&png, &info, nullptr); }

  [[noreturn]] static void handle_error(png_structp state, const char* message) {
    throw_png_error(static_cast<PngDecoder*>(png_get_error_ptr(state))->path, message);
  }
  /// A zlib error after the last row arrives as a warning. Surplus data loses no pixels.
  static void handle_warning(png_structp state, const char* message) {
    const std::string_view text = message;
    if (text.starts_with("IDAT") && !text.contains("Too much image data") && !text.contains("Extra compressed data"))
      handle_error(state, message);
  }
  static void read_bytes(png_structp state, png_bytep destination, size_t count) {
    std::string_view& bytes = static_cast<PngDecoder*>(png_get_io_ptr(state))->unread;
    if (count > bytes.size()) handle_error(state, "incomplete image data");
    std::memcpy(destination, bytes.data(), count);
    bytes.remove_prefix(count);
  }

  const std::string& path;
  std::string_view unread;
  png_structp png = nullptr;
  png_infop info = nullptr;
};

Source decode_png_pixels(const std::string& path, const PngContents& contents, Extent extent) {
  if (extent.elements() / png_max_pixels_per_byte >= contents.compressed_size) {
    throw_png_error(path, fmt::format("{} bytes of image data cannot hold {}x{} pixels", contents.compressed_size,
                                      extent.columns, extent.rows));
  }
  PngDecoder decoder(path, contents.stream);
  png_structp png = decoder.png;
  png_set_crc_action(png, PNG_CRC_QUIET_USE, PNG_CRC_QUIET_USE);
  png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  png_set_chunk_malloc_max(png, PNG_UINT_31_MAX);
  png_set_compression_buffer_size(png, contents.compressed_size);
  png_set_option(png, PNG_MAXIMUM_INFLATE_WINDOW, PNG_OPTION_ON);  // Some encoders declare too small a window.
  png_read_info(png, decoder.info);
  if (contents.has_transparency_chunk && png_get_valid(png, decoder.info, PNG_INFO_tRNS) == 0)
    throw_png_error(path, "invalid tRNS chunk");
  png_set_expand(png);
  png_set_strip_16(png);
  png_set_gray_to_rgb(png);
  const int pass_count = png_set_interlace_handling(png);
  png_read_update_info(png, decoder.info);

  const ElementType type = png_get_channels(png, decoder.info) == 4 ? ElementType::rgba8 : ElementType::rgb8;
  require_fits(path, type, extent);
  const size_t row_size = extent.columns * size_of(type);
  if (png_get_rowbytes(png, decoder.info) != row_size) throw_png_error(path, "unexpected row size after decoding");
  HostMemory pixels(extent.rows * row_size);
  for (int pass = 0; pass < pass_count; ++pass) {
    for (size_t row = 0; row < extent.rows; ++row)
      png_read_row(png, reinterpret_cast<png_bytep>(&pixels.bytes()[row * row_size]), nullptr);
  }
  return source_owning(std::filesystem::path(path).filename(), type, extent, std::move(pixels));
}

}  // namespace

void check_png_header(const std::string& path, std::string_view head) { parse_png_header(path, head); }

Source decode_png(const std::string& path, std::string_view bytes) {
  const PngHeader header = parse_png_header(path, bytes);
  const PngContents contents = parse_png_chunks(path, bytes, header);
  return apply_exif_orientation(decode_png_pixels(path, contents, header.extent), contents.exif);
}

}  // namespace gpuworth
