// Drives the screen by its keys, and reads the text that it draws.

#include "app/ui/screen.h"

#include <gmock/gmock.h>

#include <set>

#include "app/session/explain_session.h"
#include "app/session/key_bindings.h"
#include "app/session/replay_session.h"
#include "app/session/scene_text.h"
#include "app/ui/display.h"
#include "app/ui/slide_layout.h"
#include "app/ui/svg_document.h"
#include "core/backend/method_selection.h"
#include "core/base/random.h"
#include "core/operations/problem_shape.h"
#include "core/results/report_file.h"
#include "tests/support/charts_talk.h"

namespace gpuworth {
namespace {

using testing::HasSubstr;
using testing::Not;

const Report& h100_talk() {
  static const Report report = [] {
    Report recorded = read_replay("h100", get_test_registry());
    recorded.presentation_text = read_charts_talk().text;
    return recorded;
  }();
  return report;
}

Report make_stock_report() {
  Report report = h100_talk();
  report.presentation_text = read_presentation(std::string(stock_presentation_name), get_test_registry()).text;
  return report;
}

class ScreenDriver {
 public:
  ScreenDriver(FrameSize size, const Report& report) : display_(Display::Kind::offscreen, size) {
    state = make_replay_state(get_test_registry(), {.path = "h100"}, report, std::nullopt);
    state.display_size = {64, 36};  // The Live view's text does not depend on it.
  }

  /// Returns all the text on the screen a second later.
  std::string press(std::initializer_list<std::string_view> keys) {
    for (const std::string_view key : keys) {
      session_.update(state);
      dispatch(state, find_key_action(state, key).value_or(action::Quit{}));
      EXPECT_FALSE(state.should_quit) << key << " is not bound";
    }
    state.now += Seconds(1);
    session_.update(state);
    display_.draw(state.settings, [&](Canvas& canvas) {
      lettering_.clear();
      canvas.keep_lettering_in(lettering_);
      if (svg) canvas.record_svg(svg.emplace());
      for (const Action& action : screen_.draw(canvas, state)) dispatch(state, action);
    });
    std::string text;
    for (const Lettering& line : lettering_) text += line.words + '\n';
    return text;
  }

  void expect_tidy(bool may_cut_text) const {
    const Box screen{0, 0, static_cast<float>(display_.size().width), static_cast<float>(display_.size().height)};
    for (const Lettering& one : lettering_) {
      const Box box = one.pixels;
      EXPECT_TRUE(may_cut_text || !one.is_cut_short) << "cut short: " << one.words;
      EXPECT_TRUE(box.left >= 0 && box.top >= 0 && box.right <= screen.right && box.bottom <= screen.bottom)
          << "off the screen: " << one.words;
      for (const Lettering& other : lettering_) {
        if (&other >= &one || other.is_in_dialog != one.is_in_dialog) continue;
        // A line's box is a little taller than its letters.
        const float slack = 0.15F * (box.height() + other.pixels.height());
        const bool overlaps = std::min(box.right, other.pixels.right) - std::max(box.left, other.pixels.left) > 1.5F &&
                              std::min(box.bottom, other.pixels.bottom) - std::max(box.top, other.pixels.top) > slack;
        EXPECT_FALSE(overlaps) << one.words << " overlaps " << other.words;
      }
    }
  }

  State state{};
  std::optional<SvgDocument> svg;  ///< If set, it is replaced by each frame's drawing.

 private:
  Display display_;
  Screen screen_;
  ReplaySession session_{get_test_registry()};
  std::vector<Lettering> lettering_;
};

/// The matmul sweep, with every method there is and one more whose name is far too long.
Report crowded_report() {
  Report report{.machine = h100_talk().machine, .result_sets = {}, .sweeps = {h100_talk().sweeps.back()}};
  for (ResultSet& point : report.sweeps[0].points) {
    const std::vector<Result> real = std::exchange(point.results, {});
    std::vector<MethodConfig> ids = select_by_patterns(get_test_registry(), matmul_operation, {"*"});
    ids.push_back({"user/" + std::string(70, 'W')});
    for (size_t i = 0; i < ids.size(); ++i) {
      point.results.push_back(real[i % real.size()]);
      point.results.back().method = ids[i].method;
    }
  }
  return report;
}

class AnyScreen : public testing::TestWithParam<std::tuple<int, int, int>> {
 protected:
  static FrameSize size() { return {std::get<0>(GetParam()), std::get<1>(GetParam())}; }
  static int scale() { return std::get<2>(GetParam()); }
};

TEST_P(AnyScreen, ShowsTheStockTalkWithNothingCutOrOverlapping) {
  ScreenDriver driver(size(), make_stock_report());
  driver.state.settings.scale = scale();
  driver.state.shows_controls = false;
  for (size_t index = 0; index < driver.state.presentation->scenes.size(); ++index) {
    SCOPED_TRACE(index + 1);
    dispatch(driver.state, action::GoToScene{index});
    driver.state.visible_bullet_count = driver.state.presentation->scenes[index].slide.bullets.size();
    driver.state.hides_times = false;
    EXPECT_THAT(driver.press({}), Not(testing::ContainsRegex("not measured|Sweep|Say:")));
    driver.expect_tidy(false);
  }
  EXPECT_THAT(driver.press({"g", "1", "0"}), HasSubstr(driver.state.presentation->scenes[9].get_title()));
  driver.expect_tidy(false);
}

TEST_P(AnyScreen, ShowsEveryChartWithNothingCutOrOverlapping) {
  ScreenDriver driver(size(), h100_talk());
  driver.state.settings.scale = scale();
  std::set<Page> pages;
  for (std::string before, text = driver.press({});
       text != before || driver.state.scene_index + 1 < driver.state.presentation->scenes.size();
       text = driver.press({"PageDown"})) {
    SCOPED_TRACE(format_window_title(driver.state));
    driver.expect_tidy(false);
    EXPECT_THAT(text,
                testing::AllOf(HasSubstr("Replay\n"), HasSubstr("NVIDIA H100"), HasSubstr(h100_talk().machine.date)));
    pages.insert(driver.state.request.page);
    before = text;
  }
  EXPECT_EQ(pages.size(), 6);
  driver.press({"?"});
  driver.expect_tidy(false);
}

TEST_P(AnyScreen, HoldsManyMethodsAndLongNames) {
  ScreenDriver driver(size(), crowded_report());
  driver.state.settings.scale = scale();
  for (const std::string_view key : {"F1", "1", "Up", "k", "F2", ".", "F3", "c", "j", "F4", "F6", "1"}) {
    SCOPED_TRACE(key);
    driver.press({key});
    driver.expect_tidy(true);
  }
}

/// Explain scenes with a strided load, shared memory, a counterpart, a long source line and a method with no trace.
const Report& get_traced_report() {
  static const Report traced = [] {
    Report report = h100_talk();
    report.presentation_text.clear();
    for (const char* keys : {"problem = 'matmul'\nsize = 2048\nbeside = 'cuda/naive'\nselect = 'opencl/tuned'",
                             "problem = 'flip'\nsize = '320x240'\nbeside = 'opencl/naive'\nselect = 'cpu/loop'"})
      report.presentation_text += fmt::format("[[scene]]\nview = 'explain'\ncaption = 'A caption'\n{}\n", keys);
    report.traces = collect_traces(make_replay_state(get_test_registry(), {}, report, std::nullopt), {}, {});
    return report;
  }();
  return traced;
}

TEST_P(AnyScreen, ExplainsWithNothingCutOrOverlapping) {
  if (const std::string reason = get_simulator_unavailable_reason(); !reason.empty()) GTEST_SKIP() << reason;
  ScreenDriver driver(size(), get_traced_report());
  driver.state.settings.scale = scale();
  ExplainSession session;
  const auto show_step = [&](size_t step) {
    driver.press({});
    session.update(driver.state);
    dispatch(driver.state, action::SeekTrace{step});
    std::string text = driver.press({});
    driver.expect_tidy(false);
    return text;
  };
  EXPECT_THAT(show_step(0), testing::AllOf(HasSubstr("OpenCL counterpart: opencl/naive"), HasSubstr("\na[p]\n"),
                                           HasSubstr("32 sectors\n1,024 bytes moved, 128 used"),
                                           HasSubstr("opencl/naive moves 107× as many sectors as opencl/tuned")));
  EXPECT_THAT(show_step(4), HasSubstr("1 bank conflict"));
  EXPECT_THAT(show_step(14), HasSubstr("4,096 bytes entered shared memory"));
  EXPECT_THAT(driver.press({"h"}), Not(testing::ContainsRegex("[0-9] sector|many sectors|conflict")));
  dispatch(driver.state, action::GoToScene{1});
  EXPECT_THAT(show_step(0), HasSubstr("runs on the CPU"));
}

TEST_P(AnyScreen, HasTheSizeSliderAtEverySizeOfEveryOperation) {
  // The Sweep view of a recording with no sweep has one circle: the slider's handle.
  ScreenDriver driver(size(), h100_talk());
  driver.svg.emplace();
  for (const OperationDescriptor* operation : get_test_registry().get_operations()) {
    for (const ProblemSize& problem_size : {operation->size_steps.front(), operation->size_steps.back()}) {
      const Shape shape = make_shape(*operation, problem_size);
      SCOPED_TRACE(format_problem_title(shape));
      const ResultSet result_set{ProblemInfo{shape, {}, {}, {}}, {Result{.method = "cpu/loop"}}};
      driver.state = make_replay_state(get_test_registry(), {.page = Page::sweep},
                                       {.machine = {}, .result_sets = {result_set}}, std::nullopt);
      driver.state.settings.scale = scale();
      EXPECT_THAT(driver.press({}), HasSubstr(operation->title));
      driver.expect_tidy(false);
      EXPECT_THAT(driver.svg.value_or(SvgDocument{}).format_document({}, 0, ""), HasSubstr("<circle"));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, AnyScreen,
                         testing::Values(std::tuple(1024, 768, 100), std::tuple(1280, 720, 100),
                                         std::tuple(1920, 1080, 100), std::tuple(1920, 1080, 150),
                                         std::tuple(1024, 768, 150), std::tuple(3840, 2160, 100)));

TEST(Screen, TheBuiltInRunHasEveryMethodOfTheStockTalk) {
  ScreenDriver driver({640, 360}, make_stock_report());
  for (size_t scene = 0; scene < driver.state.presentation->scenes.size(); ++scene) {
    dispatch(driver.state, action::GoToScene{scene});
    EXPECT_THAT(format_speaker_notes(driver.state), testing::AllOf(HasSubstr("\n\n["), Not(HasSubstr("not measured"))));
    if (driver.state.shows_slide()) continue;
    driver.press({});
    for (const Result& result : driver.state.snapshot->displayed.results)
      EXPECT_TRUE(result.is_ranked()) << scene << " " << result.method;
  }
}

TEST(Screen, AKernelTimeSceneShowsNoRoundTrip) {
  ScreenDriver driver({1280, 720}, make_stock_report());
  driver.state.shows_controls = false;
  dispatch(driver.state, action::GoToScene{2});
  EXPECT_THAT(driver.press({}), testing::AllOf(HasSubstr("Kernel time"), Not(testing::ContainsRegex("[Rr]ound trip"))));
}

TEST(Screen, AVerdictUnderACaptionIsOneShortSentenceAboveItsQualifications) {
  ScreenDriver driver({1920, 1080}, make_stock_report());
  for (const size_t index : {3, 6, 16}) {
    dispatch(driver.state, action::GoToScene{index});
    driver.state.hides_times = false;
    EXPECT_THAT(driver.press({}), testing::ContainsRegex("\\?\n[^\n]{0,25} (wins|loses) by [0-9.]+×\\.\n[^\n]*% of "));
  }
}

TEST(Screen, AReplayOfAHostMethodOpensExplainOnItsDefaults) {
  const Report report{.machine = {}, .result_sets = {h100_talk().result_sets.front()}, .selected_method = "cpu/loop"};
  const auto get_selected_method = [&](const ReplayOptions& options) {
    return make_replay_state(get_test_registry(), options, report, std::nullopt).request.selected.method;
  };
  EXPECT_EQ(get_selected_method({.page = Page::explain}), auto_method);
  EXPECT_EQ(get_selected_method({.method = "cpu/loop", .page = Page::explain}), "cpu/loop");
  EXPECT_EQ(get_selected_method({.page = Page::race}), "cpu/loop");
}

TEST(Screen, ASlideThatPassesTheCheckShowsEveryWordOnAnyScreen) {
  Report report = h100_talk();
  size_t word_count = 0;
  // The fullest slide of its kind that passes.
  for (std::string words;; ++word_count) {
    words += " Wq";
    const std::string text = fmt::format(
        "[[scene]]\nview = 'slide'\ncaption = 'Title'\nnote = 'Note'\nreveal = false\ncode = 'int x;'\nbullets = "
        "['{0}', '{0}']",
        words);
    try {
      require_slides_fit(parse_presentation("talk", text, get_test_registry()));
    } catch (const InputError&) {
      break;
    }
    report.presentation_text = text;
  }
  EXPECT_GT(word_count, 20);
  for (const FrameSize size : {FrameSize{800, 540}, {640, 480}, {1280, 540}, {540, 960}}) {
    ScreenDriver driver(size, report);
    driver.state.settings.scale = Settings::max_scale;
    EXPECT_EQ(std::ranges::count(driver.press({}), 'W'), 2 * word_count);
    driver.expect_tidy(false);
  }
}

TEST(Screen, ClickerKeysNeverChangeTheProblem) {
  ScreenDriver driver({640, 360}, make_stock_report());
  State& state = driver.state;
  const auto keys = name_list("Right", "Down", "PageDown", " ", "Left", "Up", "PageUp", "b", ".", "F5", "Escape");
  std::set<size_t> visited_indices;
  for (size_t press = 0; press < 3000; ++press) {
    const std::string_view key = keys.at(random_bits(1, press) % keys.size());
    dispatch(state, find_key_action(state, key).value_or(action::Quit{}));
    const Scene* scene = state.find_current_scene();
    ASSERT_TRUE(scene != nullptr && !state.should_quit) << key;
    ASSERT_EQ(state.request.selected, scene->selected);
    ASSERT_EQ(state.operations_per_upload, scene->operations_per_upload);
    visited_indices.insert(state.scene_index);
  }
  EXPECT_EQ(visited_indices.size(), state.presentation->scenes.size());
  const std::string slide = driver.press({"Home"});
  EXPECT_EQ(driver.press({"m", "v", "F2", "c", "s", "h", "Shift+Right"}), slide);
}

TEST(Screen, TheSourceViewMarksBothLinesOfARace) {
  Report report{.machine = h100_talk().machine, .result_sets = {h100_talk().result_sets.front()}};
  const UserKernel kernel{"user/mine", "mine.cl", "opencl", report.result_sets[0].problem.shape.operation, "a\nb\nc\n"};
  Result result{.method = kernel.id, .status = Status::wrong};
  result.race_check = {RaceCheckStatus::failed, "a race", {{1, "the store"}, {3, "the load"}}};
  report.result_sets[0].results = {result};
  report.selected_method = kernel.id;
  BackendRegistry registry = get_test_registry();
  registry.add_method(kernel.backend, describe_user_kernel(kernel));
  ScreenDriver driver({1280, 720}, report_from_json("report", report_to_json(report), registry));
  driver.state.registry = &registry;
  driver.state.request.kernels = {kernel};
  EXPECT_THAT(driver.press({"F3"}), HasSubstr("1\na\n↑ the store\n2\nb\n3\nc\n↑ the load\n"));
}

TEST(Screen, AReplayedSweepKeepsToItsScenesMethods) {
  Report report = h100_talk();
  report.presentation_text =
      "[[scene]]\nproblem = 'matmul'\nsize = 2048\nview = 'sweep'\nmethods = ['cpu/tuned', 'gl/tuned']\noperations = "
      "2\ncaption = '{gpu}'";
  EXPECT_THAT(ScreenDriver({1280, 720}, report).press({}),
              testing::AllOf(HasSubstr("gl/tuned"), Not(HasSubstr("cuda/tuned")), HasSubstr("An estimate"),
                             HasSubstr("With one per upload")));
}

TEST(Screen, AGuessShowsNoTimeUntilItIsRevealed) {
  ScreenDriver driver({1280, 720}, h100_talk());
  const auto has_a_time = testing::ContainsRegex("[0-9] (µs|ms)|[0-9]×|wins");
  EXPECT_THAT(driver.press({}), Not(has_a_time));
  EXPECT_THAT(driver.press({"PageDown"}), testing::AllOf(has_a_time, HasSubstr("1 / ")));
  while (driver.state.request.page != Page::sweep) driver.press({"PageDown"});
  driver.press({"h"});
  for (const std::string_view key : {"F1", "F3", "F4", "F6"}) EXPECT_THAT(driver.press({key}), Not(has_a_time)) << key;
  EXPECT_THAT(driver.press({"F2"}), Not(testing::ContainsRegex("[0-9]×|wins|tuned")));
}

TEST(Screen, TheSliderMarksItsEstimatesAndLeavesTheVerdictAlone) {
  Report report = h100_talk();
  report.result_sets.clear();
  report.presentation_text.clear();
  ScreenDriver driver({1280, 720}, report);
  const std::string measured = driver.press({});
  EXPECT_THAT(measured,
              testing::AllOf(HasSubstr("1 sum per upload"), Not(HasSubstr("estimates")), Not(HasSubstr("~"))));
  const std::string estimated = driver.press({".", ".", ".", ".", ".", ".", ","});
  EXPECT_THAT(estimated, testing::AllOf(HasSubstr("32 sums per upload"), HasSubstr("estimates"),
                                        HasSubstr("GPU would win"), HasSubstr("~"), HasSubstr("the CPU wins by")));
}

TEST(Screen, KeysReachEveryViewAndComeBackToTheScene) {
  ScreenDriver driver({1280, 720}, h100_talk());
  const std::string caption = driver.state.presentation->scenes[0].caption;
  EXPECT_THAT(driver.press({"h", "k"}), testing::AllOf(HasSubstr(caption), HasSubstr("kernel alone, by")));
  EXPECT_THAT(driver.press({"v"}), testing::AllOf(HasSubstr("no sweep of this problem"), Not(HasSubstr(caption))));
  EXPECT_THAT(driver.press({"v", "2", "c"}), testing::AllOf(HasSubstr("flip_memcpy.cpp"), HasSubstr("flip_row_loop.cu"),
                                                            HasSubstr("One memcpy moves a whole row.")));
  EXPECT_THAT(driver.press({"v"}),
              testing::AllOf(HasSubstr("of its roofline"), HasSubstr("Arithmetic intensity (px/byte)"),
                             HasSubstr("GB/s"), HasSubstr("cuda/row-memcpy")));
  EXPECT_THAT(driver.press({"z"}), HasSubstr("Frozen"));
  EXPECT_THAT(driver.press({"PageUp"}), testing::AllOf(HasSubstr(caption), Not(HasSubstr("Frozen"))));
}

TEST(Screen, ChartsNameTheirAxisBaselineAndRatesAboveTheMemoryBandwidth) {
  ScreenDriver driver({1920, 1080}, h100_talk());
  dispatch(driver.state, action::GoToScene{3});
  EXPECT_THAT(driver.press({"h"}), testing::AllOf(HasSubstr("Round trip\n0\n2 ms\n"), HasSubstr("speed-up vs cpu/loop"),
                                                  HasSubstr("IQR"), HasSubstr("142 GB/s: the data is cached")));
  EXPECT_THAT(driver.press({"k"}), HasSubstr("Kernel time, log scale\n10 µs\n100 µs\n1 ms\n"));
  EXPECT_THAT(driver.press({"F4"}), testing::AllOf(HasSubstr("%*\n"), HasSubstr("* Above the memory bandwidth"),
                                                   testing::ContainsRegex("the GPU loses by [0-9.]+×\\.\n")));
  driver.expect_tidy(false);
  EXPECT_THAT(driver.press({"F6"}),
              testing::AllOf(HasSubstr("advances at this measured rate"), HasSubstr("A simulation")));
  driver.expect_tidy(false);
}

TEST(Screen, AnAxisHoldsStillWhileTimesWobbleAcrossItsEnd) {
  SteadySpan axis;
  const Span first = axis.hold_decades({0.99, 10.1});
  for (const Span wobble : {Span{1.01, 9.9}, Span{0.99, 10.1}, Span{1.2, 8}}) {
    const Span held = axis.hold_decades(wobble);
    EXPECT_EQ(std::pair(held.low, held.high), std::pair(first.low, first.high));
  }
  EXPECT_EQ(axis.hold_decades({2000, 3000}).low, 1000);
}

}  // namespace
}  // namespace gpuworth
