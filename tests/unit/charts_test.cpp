#include <gmock/gmock.h>

#include <cmath>

#include "app/ui/listing.h"
#include "app/ui/views/time_bars.h"

namespace gpuworth {
namespace {

std::vector<std::string> wrap_source_line(std::string_view line, size_t column_count) {
  std::vector<std::string> rows;
  for (const ListingRow& row : make_listing(line, column_count, {}).rows) {
    std::string& text = rows.emplace_back();
    for (const ListingRow::Piece& piece : row.pieces) text += piece.text;
  }
  return rows;
}

TEST(Listing, BreaksALineBetweenItsExpressions) {
  using testing::ElementsAre;
  EXPECT_THAT(wrap_source_line("for (uint p = 0; p < k; ++p) sum += a[row * k + p] * b[p * n + column];", 64),
              ElementsAre("for (uint p = 0; p < k; ++p)", "sum += a[row * k + p] * b[p * n + column];"));
  EXPECT_THAT(wrap_source_line("b_tile[y][x] = column < n && y < k ? b[y * n + column] : 0;", 52),
              ElementsAre("b_tile[y][x] =", "column < n && y < k ? b[y * n + column] : 0;"));
  EXPECT_THAT(wrap_source_line("launch(first + second, third * fourth + fifth);", 36),
              ElementsAre("launch(first + second,", "third * fourth + fifth);"));
  EXPECT_THAT(wrap_source_line("sum += a[i] * b[i];  // The tiles are whole.", 36),
              ElementsAre("sum += a[i] * b[i];", "// The tiles are whole."));
}

TEST(Listing, OpensOnTheLinesThatDiffer) {
  std::string shared_lines;
  for (int index = 0; index < 40; ++index) shared_lines += fmt::format("  step({});\n", index);
  const Listing plain = make_listing("void plain() {\n" + shared_lines + "}\n", 80, {});
  const Listing tiled = make_listing("void tiled() {\n" + shared_lines + "  load();\n  barrier();\n}\n", 80, {});
  const std::vector<bool> differs = find_differing_rows(tiled, plain);
  EXPECT_EQ(std::ranges::count(differs, true), 3);
  EXPECT_THAT(find_opening_row(tiled, differs, 10), testing::AllOf(testing::Ge(33), testing::Le(41)));
  EXPECT_EQ(find_opening_row(tiled, differs, 50), 0);
}

TEST(BarAxis, BarsAndTicksShareOneScale) {
  for (const double longest : {0.0031, 0.05, 0.4, 7.0, 900.0, 4e5}) {
    constexpr double shortest = 0.003;
    Snapshot snapshot;
    for (const double time : {shortest, longest})
      snapshot.displayed.results.push_back({.method = "", .round_trip = Milliseconds(time), .sample_count = 1});
    BarAxis axis;
    axis.follow({.snapshot = std::make_shared<const Snapshot>(snapshot)});
    EXPECT_EQ(axis.is_logarithmic, longest > 0.1);
    const std::vector<Milliseconds> ticks = axis.get_ticks(0.2F);
    ASSERT_GE(ticks.size(), 2) << longest;
    EXPECT_NEAR(axis.get_position(ticks[0]), 0, 1e-6);
    const float step = axis.get_position(ticks[1]);
    EXPECT_GE(step, 0.2F);
    for (const double time : {shortest, longest, ticks.back().count()}) {
      const double step_count = axis.is_logarithmic ? std::log(time / ticks[0].count()) / std::log(ticks[1] / ticks[0])
                                                    : time / ticks[1].count();
      EXPECT_NEAR(axis.get_position(Milliseconds(time)), step * step_count, 1e-5) << longest;
    }
  }
}

}  // namespace
}  // namespace gpuworth
