#include <gmock/gmock.h>

#include "app/session/key_bindings.h"
#include "tests/support/test_registry.h"

namespace gpuworth {
namespace {

class Keys : public testing::Test {
 protected:
  void press(std::initializer_list<std::string_view> keys) {
    for (const std::string_view key : keys) {
      snapshot.rows = select_rows(state.request, registry);
      snapshot.displayed.results.resize(snapshot.rows.size());
      state.snapshot = std::make_shared<const Snapshot>(snapshot);
      dispatch(state, find_key_action(registry, key).value_or(action::Quit{}));
      ASSERT_FALSE(state.should_quit) << key << " is not bound";
    }
  }

  const BackendRegistry& registry = get_test_registry();
  State state{.registry = &registry, .request = {.problem = {&flip_operation}}};
  Snapshot snapshot;
};

TEST_F(Keys, ChangeTheProblem) {
  press({"M", "Right", "Right", "t", "]"});
  EXPECT_EQ(
      state.request.problem,
      (Problem{.operation = &matmul_operation, .size = ProblemSize{2048}, .type = ElementType::u32, .batch = 16}));
  press({"f"});
  EXPECT_EQ(state.request.problem, Problem{&flip_operation});
}

TEST_F(Keys, RaiseTheGenerationOnlyIfTheRequestChanges) {
  const uint64_t first_generation = state.request.generation;
  press({"f", "k", "i", "z"});
  EXPECT_EQ(state.request.generation, first_generation);
  EXPECT_TRUE(state.is_frozen);
  press({"a", "x"});
  EXPECT_EQ(state.request.generation, first_generation + 2);
  EXPECT_FALSE(state.is_frozen);
}

TEST_F(Keys, StopAtTheEndsOfTheSlider) {
  for (int i = 0; i < 20; ++i) press({"Left"});
  EXPECT_EQ(state.request.problem.size, (ProblemSize{80, 60}));
}

TEST_F(Keys, AMalformedSizeLeavesTheProblemAndSaysWhy) {
  dispatch(state, action::SetSize{"12", 1});
  EXPECT_EQ(state.request.problem, Problem{&flip_operation});
  EXPECT_THAT(state.toast.text, testing::HasSubstr("write WIDTHxHEIGHT"));
}

TEST_F(Keys, KeepTheMethodAcrossOperationsThatHaveIt) {
  press({"3", "a"});
  EXPECT_EQ(state.request.selected.method, "cpu/tuned");
  press({"f", "2", "a"});
  EXPECT_EQ(state.request.selected.method, auto_method);
}

TEST_F(Keys, ArrowsSkipUnavailableMethods) {
  press({"3"});
  snapshot.displayed.results[3].status = snapshot.displayed.results[4].status = Status::unavailable;
  press({"Down"});
  EXPECT_EQ(state.request.selected.method, "opencl/naive");
}

TEST_F(Keys, DeviceKeyCyclesWithinTheBackend) {
  press({"6"});
  snapshot.displayed.results[5] = {.method = "opencl/naive", .device = {"opencl:1", ""}};
  snapshot.device_lists["opencl"].devices = {{"opencl:0", ""}, {"opencl:1", ""}};
  press({"d"});
  EXPECT_THAT(state.request.device_settings.device_ids, testing::ElementsAre("opencl:0"));
}

TEST_F(Keys, FilesChooseTheirOperation) {
  dispatch(state, action::OpenFiles{{"a.NPY", "b.npy"}});
  EXPECT_EQ(state.request.problem.operation, &matmul_operation);
  press({"a"});
  EXPECT_EQ(state.request.problem.files.size(), 2);
  dispatch(state, action::OpenFiles{{"c.csv"}});
  EXPECT_EQ(state.request.problem.operation, &add_operation);
  dispatch(state, action::OpenFiles{{"photo.jpg"}});
  EXPECT_EQ(state.request.problem.operation, &flip_operation);
}

TEST_F(Keys, EveryPresetNamesRealMethods) {
  for (const Preset& preset : registry.get_presets()) {
    dispatch(state, action::ApplyPreset{&preset});
    EXPECT_EQ(select_rows(state.request, registry), preset.methods);
    for (const MethodConfig& row : preset.methods)
      EXPECT_NE(registry.find_method(*state.request.problem.operation, row.method), nullptr) << row.method;
  }
}

}  // namespace
}  // namespace gpuworth
