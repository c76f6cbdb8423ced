#include <gtest/gtest.h>

#include "app/cli/terminal/table.h"
#include "core/base/base64.h"
#include "core/base/random.h"
#include "core/base/units.h"

namespace gpuworth {
namespace {

TEST(Units, KeepThreeDigitsAcrossEveryBoundary) {
  EXPECT_EQ(format_time(Milliseconds(0.000042)), "42 ns");
  EXPECT_EQ(format_time(Milliseconds(0.65)), "650 µs");
  EXPECT_EQ(format_time(Milliseconds(0.09996)), "100 µs");
  EXPECT_EQ(format_time(Milliseconds(0.99996)), "1.00 ms");
  EXPECT_EQ(format_time(Milliseconds(20'000)), "20.0 s");
  EXPECT_EQ(format_bytes(999'999), "1.00 MB");
  EXPECT_EQ(format_ratio(9.97), "9.97×");
  EXPECT_EQ(format_ratio(0.24), "0.24×");
  EXPECT_EQ(format_ratio(12'345.6), "12,346×");
  EXPECT_EQ(format_count(8'294'400, "pixel"), "8,294,400 pixels");
}

TEST(Base64, MatchesTheStandardAndRoundTrips) {
  EXPECT_EQ(to_base64("fooba"), "Zm9vYmE=");
  std::string bytes;
  for (size_t length = 0; length < 100; ++length) {
    EXPECT_EQ(from_base64(to_base64(bytes)), bytes);
    bytes += static_cast<char>(random_bits(1, length));
  }
}

TEST(TerminalTable, AlignsByCharacterAndLetsAShortRowRunOn) {
  Table table({"name", ">time", "check"});
  table.add({"a", "12 µs", "ok"});
  table.add({"longer", "a reason that is wider than any column"});
  EXPECT_EQ(table.text(),
            "  name     time  check\n  a       12 µs  ok\n  longer  a reason that is wider than any column\n");
}

}  // namespace
}  // namespace gpuworth
