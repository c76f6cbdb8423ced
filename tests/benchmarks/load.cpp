// Usage: load-benchmark FILE
// Prints the seconds that it takes to open a matrix file and read it into fresh memory, and then the peak bytes.

#include <fmt/core.h>

#include "core/base/system.h"
#include "core/base/units.h"
#include "core/io/matrix/matrix_file.h"

int main(int argc, char** argv) {
  using namespace gpuworth;
  if (argc != 2) return 2;
  Source loaded;
  Notices notices;
  const Seconds time = time_of([&] { loaded = in_memory(open_matrix(argv[1], ElementType::f32).load(notices)); });
  fmt::print("{} {}\n", time.count(), system::peak_memory());
}
