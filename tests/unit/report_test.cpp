#include <gtest/gtest.h>

#include "app/session/replay_session.h"
#include "core/results/json.h"
#include "core/results/report_file.h"
#include "core/results/report_limits.h"
#include "core/results/report_redaction.h"
#include "tests/support/test_registry.h"

namespace gpuworth {
namespace {

/// A small report with one of everything, and names too long to live inside their strings.
Json sample_report() {
  const std::string name(40, 'n');
  const auto preview = std::make_shared<const Preview>(Preview{ElementType::f32, {1, 1, 1}, 1, 1, {0}});
  Result result{.method = "cpu/" + name,
                .device = {name, name},
                .round_trip = Milliseconds(1),
                .sample_count = 1,
                .output_preview = preview,
                .mismatch_map = preview};
  result.phases.kernel = result.timeline.emplace_back(1);
  const ResultSet race{{{&add_operation, ElementType::f32}, {name, name}, {name}, {preview, preview}}, {result}};
  return Json::parse(
      report_to_json({{name, 1, name, name, {result.device}}, {race}, name, {{race.problem.shape, {race}}}}));
}

TEST(ResultFile, AnyOneDamagedValueIsReadOrRefused) {
  const Json good = sample_report();
  const Json leaves = good.flatten();
  size_t refusals = 0;
  for (const auto& leaf : leaves.items()) {
    for (const Json& damage : {Json(), Json("?"), Json(-1), Json(7)}) {
      Json bad = good;
      bad[Json::json_pointer(leaf.key())] = damage;
      try {
        State state = make_replay_state(get_test_registry(), {},
                                        report_from_json("r.json", bad.dump(), get_test_registry()), std::nullopt);
        ReplaySession(get_test_registry()).update(state);
      } catch (const InputError& error) {
        ++refusals;
        EXPECT_EQ(std::string_view(error.what()).find("_M_"), std::string_view::npos) << error.what();
      }
    }
  }
  EXPECT_GT(refusals, leaves.size());
}

TEST(ResultFile, TheMostRowsAreReadBackEvenIfEveryOutputDiffers) {
  ResultSet result_set{{{&add_operation, ElementType::f32}, {"a", "b"}, {}, {nullptr, nullptr}}, {}};
  for (uint32_t index = 0; index < max_problem_results; ++index) {
    const auto preview = std::make_shared<const Preview>(Preview{ElementType::u32, {1, 1, 1}, 1, 1, {index}});
    result_set.results.push_back({.method = fmt::format("user/{}", index),
                                  .status = Status::wrong,
                                  .output_preview = preview,
                                  .mismatch_map = preview});
  }
  const Report report = report_from_json("r.json", report_to_json({{}, {result_set}}), get_test_registry());
  const std::vector<Result>& results = report.result_sets.at(0).results;
  ASSERT_EQ(results.size(), max_problem_results);
  EXPECT_EQ(results[max_report_previews - 1].mismatch_map->cells.at(0), max_report_previews - 1);
  EXPECT_EQ(results[max_report_previews].output_preview, nullptr);
}

TEST(ResultFile, RedactionDoesNotDependOnTheWordingOfAReason) {
  ResultSet race{{{&add_operation, ElementType::f32}, {"a.csv", "a.csv"}, {"header secret"}, {nullptr, nullptr}}, {}};
  for (const auto& [status, reason] : {std::pair(Status::failed, "/secret/a.csv: line 2: 'secret' is not a number"),
                                       std::pair(Status::failed, "/secret/a.csv changed on disk: open it again"),
                                       std::pair(Status::wrong, "row 0, column 1: expected 731257, got 0"),
                                       std::pair(Status::wrong, "got 0 instead of 731257")}) {
    race.results.push_back({.method = "cpu/loop", .status = status, .reason = reason, .error = 731257});
    if (status != Status::wrong) race.results.back().error = 0;
  }
  const Report report = redact_user_data({{}, {race}, "", {{race.problem.shape, {race}}}});
  for (const std::string& text : {report_to_json(report), report_to_csv(report)}) {
    EXPECT_FALSE(text.contains("secret") || text.contains("731257")) << text;
    EXPECT_TRUE(text.contains("a.csv changed on disk") && text.contains("row 0, column 1")) << text;
  }
}

}  // namespace
}  // namespace gpuworth
