#include "core/io/image/picture.h"

#include "core/base/error.h"
#include "core/base/units.h"
#include "core/io/image/bmp.h"
#include "core/io/image/jpeg.h"
#include "core/io/image/png.h"
#include "core/io/matrix/npy.h"

namespace gpuworth {
namespace {

constexpr std::string_view bmp_magic = "BM";
constexpr std::string_view png_magic = "\x89PNG";
constexpr std::string_view jpeg_magic = "\xFF\xD8";

void require_picture(const std::string& path, std::string_view head) {
  if (head.starts_with(npy_magic)) throw InputError("{}: flip needs a picture; a .npy is for add or matmul", path);
  if (!is_picture(head)) throw InputError("{}: not a BMP, PNG or JPEG picture", path);
}

}  // namespace

bool is_picture(std::string_view head) {
  return head.starts_with(bmp_magic) || head.starts_with(png_magic) || head.starts_with(jpeg_magic);
}

Source decode_picture(const std::string& path, std::string_view bytes) {
  require_picture(path, bytes);
  if (bytes.starts_with(bmp_magic)) return open_bmp(path, stored_in_memory(std::string(bytes)));
  return bytes.starts_with(png_magic) ? decode_png(path, bytes) : decode_jpeg(path, bytes);
}

Source read_picture(const std::string& path) {
  const auto file = std::make_shared<const InputFile>(path);
  const std::string head = file->head(4 * mebibyte);
  require_picture(path, head);
  if (head.starts_with(bmp_magic)) {
    return open_bmp(path, {file->size(), [file](size_t offset, size_t count) { return file->text(offset, count); }});
  }
  if (file->size() > max_operand_size) {
    throw InputError("{}: at {}, the file is past the limit of 2 GiB", path, format_bytes(file->size()));
  }
  // Reject an oversized image before reading the rest of the file.
  (head.starts_with(png_magic) ? check_png_header : check_jpeg_header)(path, head);
  return decode_picture(path, file->head(file->size()));
}

}  // namespace gpuworth
