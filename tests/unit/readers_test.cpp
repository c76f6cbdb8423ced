#include <gtest/gtest.h>

#include <numeric>
#include <random>

#include "core/io/input_files.h"
#include "core/io/matrix/matrix_file.h"
#include "core/problem/operands.h"

namespace gpuworth {
namespace {

/// Each element holds its own place in C order.
Source numbered_by_columns(Extent extent) {
  return {"numbered", ElementType::u32, extent, [=](size_t first, std::span<std::byte> into) {
            const auto [batch, rows, columns] = extent;
            const size_t count = into.size() / sizeof(uint32_t);
            ASSERT_LE(first + count, extent.elements());
            for (size_t i = first; i < first + count; ++i) {
              data_as<uint32_t>(into)[i - first] = (i % batch * rows + i / batch % rows) * columns + i / batch / rows;
            }
          }};
}

TEST(Readers, AnyPieceOfAColumnMajorArrayComesInCOrder) {
  std::mt19937 random(1);
  for (const Extent extent :
       {Extent{1, 1, 1}, {1, 2300, 70}, {1, 3, 50'000}, {1, 700, 1}, {3, 900, 40}, {2500, 4, 5}}) {
    const Source source = from_column_major(numbered_by_columns(extent));
    for (int round = 0; round < 20; ++round) {
      const size_t first = round == 0 ? 0 : random() % extent.elements();
      std::vector<uint32_t> expected(std::max<size_t>(1, (extent.elements() - first) >> round / 2));
      std::iota(expected.begin(), expected.end(), first);
      std::vector<uint32_t> got(expected.size());
      source.read(first, std::as_writable_bytes(std::span(got)));
      ASSERT_TRUE(got == expected) << to_string(extent) << ": " << got.size() << " from " << first;
    }
  }
}

TEST(Readers, MatrixFilesAreKnownByExtensionInAnyCase) {
  for (const char* name : {"a.npy", "b/A.MTX", "a.Csv", "a.tsv", "a.txt", "a.dat", "a.data", "a.csv.gz", "A.MTX.GZ"})
    EXPECT_TRUE(is_matrix_file(name));
  for (const char* name : {"a.png", "csv", "a.tar.gz", "a.gz", ""}) EXPECT_FALSE(is_matrix_file(name));
}

}  // namespace
}  // namespace gpuworth
