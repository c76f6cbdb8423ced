#include "app/video/render_marker.h"

#include <libdeflate.h>

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/units.h"

namespace gpuworth {
namespace fs = std::filesystem;
namespace {

using namespace std::string_view_literals;

constexpr size_t png_header_bytes = 33;         // The signature and IHDR.
constexpr size_t png_chunk_framing_bytes = 12;  // Length, type and CRC.
constexpr size_t marker_search_bytes = kibibyte;
constexpr std::string_view results_marker = "\t\n";

/// Has the same length for every `file_size`.
std::string format_marker(size_t file_size) { return fmt::format("gpuworth render, {:020} bytes", file_size); }

std::string encode_big_endian(size_t value) {
  return {static_cast<char>(value >> 24), static_cast<char>(value >> 16), static_cast<char>(value >> 8),
          static_cast<char>(value)};
}

/// The marker inside the framing that `wrap` adds, for a file of `unmarked_size` bytes without them.
std::string format_marker_block(size_t unmarked_size, std::string (*wrap)(const std::string&)) {
  return wrap(format_marker(unmarked_size + wrap(format_marker(0)).size()));
}

std::string wrap_in_png_chunk(const std::string& marker) {
  const std::string body = std::string("tEXtSoftware\0"sv) + marker;
  return encode_big_endian(body.size() - 4) + body + encode_big_endian(libdeflate_crc32(0, body.data(), body.size()));
}

std::string wrap_in_svg_comment(const std::string& marker) { return "<!-- " + marker + " -->\n"; }

std::string wrap_in_mp4_box(const std::string& marker) {
  return encode_big_endian(8 + marker.size()) + "free" + marker;
}

std::string wrap_in_gif_comment(const std::string& marker) {
  return std::string("\x21\xFE") + static_cast<char>(marker.size()) + marker + '\0';
}

/// The offset after the global palette, and after the loop extension, which viewers expect to follow it directly.
size_t find_gif_comment_offset(std::string_view head) {
  constexpr size_t screen_descriptor_end = 13;
  constexpr size_t loop_extension_bytes = 19;
  const auto flags = static_cast<uint8_t>(head.size() < screen_descriptor_end ? 0 : head[10]);
  size_t offset = screen_descriptor_end + ((flags & 0x80) != 0 ? size_t{6} << (flags & 7) : 0);
  if (offset < head.size() && head.substr(offset).starts_with("\x21\xFF\x0BNETSCAPE2.0"))
    offset += loop_extension_bytes;
  if (offset >= head.size()) throw std::runtime_error("ffmpeg failed: its GIF is truncated");
  return offset;
}

/// The two ends of a file. They are empty if it cannot be read.
struct FileEnds {
  size_t file_size = 0;
  std::string head;
  std::string tail;
};

FileEnds read_file_ends(const fs::path& path) {
  try {
    const InputFile file(path);
    const size_t count = std::min(marker_search_bytes, file.size());
    return {file.size(), file.head(count), file.text(file.size() - count, count)};
  } catch (const InputError&) {
    return {};
  }
}

}  // namespace

std::string add_png_marker(std::string png) {
  png.insert(png_header_bytes, format_marker_block(png.size(), wrap_in_png_chunk));
  return png;
}

std::string add_svg_marker(const std::string& svg) {
  return format_marker_block(svg.size(), wrap_in_svg_comment) + svg;
}

void copy_video_with_marker(const fs::path& source, const fs::path& destination, bool is_gif) {
  const InputFile input(source);
  // An MP4 indexes its samples by absolute offset, so its marker goes last.
  const size_t marker_offset = is_gif ? find_gif_comment_offset(input.head(marker_search_bytes)) : input.size();
  OutputFile output(destination);
  const auto copy_range = [&](size_t begin, size_t end) {
    for (; begin < end; begin += mebibyte) output.write(input.text(begin, std::min(mebibyte, end - begin)));
  };
  copy_range(0, marker_offset);
  output.write(format_marker_block(input.size(), is_gif ? wrap_in_gif_comment : wrap_in_mp4_box));
  copy_range(marker_offset, input.size());
  output.commit();
}

bool has_render_marker(const fs::path& path) {
  const FileEnds ends = read_file_ends(path);
  const std::string marker = format_marker(ends.file_size);
  return ends.head.contains(marker) || ends.tail.ends_with(marker);
}

std::string add_results_marker(std::string json) {
  json.insert(json.rfind('}') + 1, 1, results_marker.front());
  return json;
}

bool has_results_marker(const fs::path& path) { return read_file_ends(path).tail.ends_with(results_marker); }

std::string read_unmarked_frame_header(const fs::path& path) {
  const FileEnds ends = read_file_ends(path);
  constexpr size_t framing_bytes = png_header_bytes + 2 * png_chunk_framing_bytes;
  if (ends.file_size <= framing_bytes || !ends.head.starts_with("\x89PNG")) return {};
  // 8-bit RGB; IHDR, one IDAT and IEND only; and the zlib header of libdeflate's level 2.
  const std::string data_start = encode_big_endian(ends.file_size - framing_bytes) + "IDAT\x78\x5E";
  const std::string_view head = ends.head;
  const bool matches =
      head.substr(24, 5) == "\x08\x02\0\0\0"sv && head.substr(png_header_bytes).starts_with(data_start);
  return matches ? ends.head.substr(0, png_header_bytes) : "";
}

}  // namespace gpuworth
