#include "core/io/save.h"

#include <fmt/compile.h>

#include "core/base/error.h"
#include "core/base/units.h"
#include "core/io/image/picture.h"
#include "core/io/matrix/npy.h"
#include "core/problem/operands.h"

namespace gpuworth {
namespace {

void write_npy(OutputFile& file, const ArrayDescriptor& array, std::span<const std::byte> output) {
  if (is_pixel(array.type)) {
    file.write(npy_header("|u1", {array.extent.rows, array.extent.columns, size_of(array.type)}));
  } else {
    file.write(npy_header(array.type == ElementType::f32 ? "<f4" : "<u4",
                          array.extent.batch == 1
                              ? std::vector{array.extent.rows, array.extent.columns}
                              : std::vector{array.extent.batch, array.extent.rows, array.extent.columns}));
  }
  file.write(as_text(output));
}

/// The shortest text that reads back as the same value.
template <class T>
char* write_number(char* out, T value) {
  // Readers that go through a double, as NumPy's does, round the shortest text of this one float to its neighbour.
  if constexpr (std::is_same_v<T, float>) {
    if (std::abs(value) == 0x1.5c87fap-84F) return fmt::format_to(out, "{:.9g}", value);
  }
  return fmt::format_to(out, FMT_COMPILE("{}"), value);
}

/// `place` gives the element that comes at each position, and a line holds `line_length` of them.
template <class Place>
void write_numbers(OutputFile& file, const ArrayDescriptor& array, std::span<const std::byte> output,
                   size_t line_length, Place place) {
  std::string text;
  with_number_type(array.type, [&]<class T>(T) {
    std::array<char, 32> digits{};
    for (size_t i = 0; i < array.extent.elements(); ++i) {
      text.append(digits.data(), write_number(digits.data(), data_as<T>(output)[place(i)]));
      text += (i + 1) % line_length == 0 ? '\n' : ',';
      if (text.size() > mebibyte) {
        file.write(text);
        text.clear();
      }
    }
  });
  file.write(text);
}

}  // namespace

void require_savable(const std::filesystem::path& path, const ArrayDescriptor& array) {
  const std::string extension = lower_case_extension(path);
  if (is_pixel(array.type)) {
    if (extension != ".png" && extension != ".bmp" && extension != ".npy") {
      throw InputError("cannot save a picture as {}: use .png, .bmp or .npy", path.string());
    }
    if (extension != ".npy") require_encodable(array.type, array.extent);
  } else if (extension != ".npy" && extension != ".csv" && extension != ".mtx") {
    throw InputError("cannot save a matrix as {}: use .npy, .csv or .mtx", path.string());
  } else if (array.extent.batch > 1 && extension != ".npy") {
    throw InputError("cannot save a batch as {}: only .npy can hold one", path.string());
  }
  require_writable(path);
}

void save_output(const std::filesystem::path& path, const ArrayDescriptor& array, std::span<const std::byte> output) {
  require_savable(path, array);
  const std::string extension = lower_case_extension(path);
  OutputFile file(path);
  if (extension == ".png") file.write(encode_png(array.type, array.extent, output));
  if (extension == ".bmp") file.write(encode_bmp(array.type, array.extent, output));
  if (extension == ".npy") write_npy(file, array, output);
  if (extension == ".csv") write_numbers(file, array, output, array.extent.columns, [](size_t i) { return i; });
  if (extension == ".mtx") {
    file.write(fmt::format("%%MatrixMarket matrix array {} general\n{} {}\n",
                           array.type == ElementType::f32 ? "real" : "integer", array.extent.rows,
                           array.extent.columns));
    write_numbers(file, array, output, 1,
                  [&](size_t i) { return i % array.extent.rows * array.extent.columns + i / array.extent.rows; });
  }
  file.commit();
}

}  // namespace gpuworth
