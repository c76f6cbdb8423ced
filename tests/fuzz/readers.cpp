// libFuzzer's way into the readers that we wrote. Any bytes must be refused, or give an array that reads the same
// whole and in pieces.

#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "core/base/error.h"
#include "core/io/image/picture.h"
#include "core/io/matrix/matrix_file.h"

namespace gpuworth {
namespace {

void require_consistent(const Source& source) {
  // A few bytes of Matrix Market can declare gigabytes.
  const size_t count = std::min<size_t>(source.extent.elements(), 2000);
  const size_t size = size_of(source.type);
  for (const size_t first : {size_t{0}, source.extent.elements() - count}) {
    std::vector<std::byte> whole(count * size);
    std::vector<std::byte> pieces(count * size, std::byte{1});
    source.read(first, whole);
    const size_t cut = count / 3 + 1;
    source.read(first, std::span(pieces).first(cut * size));
    source.read(first + cut, std::span(pieces).subspan(cut * size));
    if (whole != pieces) std::abort();
  }
}

/// Half of all inputs have none. They depend on the size, so that a file alone reproduces a failure.
TableOptions derive_table_options(size_t size) {
  TableOptions options;
  if (size % 2 == 0) return options;
  if (size % 3 != 0) options.header = size % 3 == 1 ? HeaderMode::yes : HeaderMode::no;
  if (size % 5 < 2) options.columns = ColumnRange{1 + size % 5, 2 + size % 7 / 3};
  if (size % 11 < 4) options.decimal_mark = size % 11 < 2 ? '.' : ',';
  return options;
}

/// As two members. Mutations of a compressed seed seldom get past its CRC.
void write_gzip(const std::string& path, std::string_view bytes) {
  const size_t half = bytes.size() / 2;
  for (const auto& [mode, member] : {std::pair{"wb1", bytes.substr(0, half)}, {"ab1", bytes.substr(half)}}) {
    gzFile file = gzopen(path.c_str(), mode);
    if (file == nullptr || gzfwrite(member.data(), 1, member.size(), file) != member.size()) std::abort();
    if (gzclose(file) != Z_OK) std::abort();
  }
}

std::optional<Source> opened(const std::string& path, std::string_view bytes) {
  try {
    if (is_picture(bytes)) return read_picture(path);
    Notices notices;
    const ElementType type = bytes.size() % 4 == 0 ? ElementType::u32 : ElementType::f32;
    return open_matrix(path, type, derive_table_options(bytes.size())).load(notices);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace
}  // namespace gpuworth

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace gpuworth;
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  const Descriptor file(memfd_create("input", 0));
  if (write(file.get(), data, size) != static_cast<ssize_t>(size)) std::abort();
  const std::string path = fmt::format("/proc/self/fd/{}", file.get());
  if (size % 13 == 0 && !bytes.starts_with("BM")) write_gzip(path, bytes);
  if (const auto source = opened(path, bytes)) require_consistent(*source);
  return 0;
}
