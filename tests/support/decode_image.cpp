// Usage: decode-image FILE...
// For each file, writes the line "ROWS COLUMNS CHANNELS" followed by the pixels, or the line "error: MESSAGE".

#include <iostream>
#include <vector>

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/io/image/picture.h"

int main(int argc, char** argv) {
  using namespace gpuworth;
  for (const char* path : std::span(argv, argc).subspan(1)) {
    try {
      const Source image = read_picture(path);
      std::vector<std::byte> pixels(image.bytes());
      image.read(0, pixels);
      std::cout << image.extent.rows << ' ' << image.extent.columns << ' ' << size_of(image.type) << '\n'
                << as_text(pixels);
    } catch (const InputError& error) {
      std::cout << "error: " << error.what() << '\n';
    }
  }
}
