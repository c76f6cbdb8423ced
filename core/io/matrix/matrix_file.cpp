#include "core/io/matrix/matrix_file.h"

#include "core/base/error.h"
#include "core/io/image/picture.h"
#include "core/io/matrix/gzip.h"
#include "core/io/matrix/mtx.h"
#include "core/io/matrix/npy.h"

namespace gpuworth {
namespace {

constexpr size_t head_size = 512;

bool has_npy_magic(const InputFile& file) { return file.head(npy_magic.size()) == npy_magic; }

void require_text(const std::string& path, std::string_view head) {
  if (head.starts_with("PK\3\4")) {
    throw InputError("{}: a .npz, a workbook or another zip archive; save the matrix as .npy or CSV", path);
  }
  if (head.starts_with(gzip_magic) || head.starts_with(npy_magic)) {
    throw InputError("{}: only text and Matrix Market are read from gzip; decompress it first", path);
  }
  if (head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF")) {
    throw InputError("{}: the text is in UTF-16 or UTF-32; save it as UTF-8", path);
  }
  if (head.find('\0') == std::string_view::npos) return;
  if (is_picture(head)) throw InputError("{}: add and matmul need matrices; a picture is for flip", path);
  throw InputError("{}: not a .npy, Matrix Market or UTF-8 text file", path);
}

}  // namespace

MatrixFile open_matrix(const std::string& path, ElementType type, const TableOptions& options,
                       const EarlyCheck& check) {
  SharedFile file = std::make_shared<const InputFile>(path);
  if (has_npy_magic(*file)) return open_npy(file, type);
  if (file->head(gzip_magic.size()) == gzip_magic) file = open_gzip(file);
  const std::string head = file->head(head_size);
  require_text(path, head);
  const std::string extension = get_format_extension(path);
  if (extension == ".npy") throw InputError("{}: does not begin as a .npy file does", path);
  const bool has_banner = lower_case(head).find(mtx_banner) != std::string::npos;
  return has_banner || extension == ".mtx" ? open_matrix_market(file, type) : open_table(file, type, options, check);
}

std::string get_format_extension(const std::filesystem::path& path) {
  return lower_case_extension(lower_case_extension(path) == ".gz" ? path.stem() : path);
}

bool is_u32_npy(const std::string& path) {
  const InputFile file(path);
  return has_npy_magic(file) && read_npy_header(file).holds(ElementType::u32);
}

}  // namespace gpuworth
