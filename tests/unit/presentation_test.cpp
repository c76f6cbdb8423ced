#include "app/presentation/presentation.h"

#include <gmock/gmock.h>

#include <filesystem>

#include "app/presentation/caption.h"
#include "tests/support/charts_talk.h"

namespace gpuworth {
namespace {

using testing::HasSubstr;

std::string faults_in_talk(const std::string& text) {
  try {
    parse_presentation("t.toml", text, get_test_registry());
  } catch (const InputError& error) {
    return error.what();
  }
  return {};
}

TEST(Presentation, ListsEveryFaultByLine) {
  const std::string faults = faults_in_talk(R"([[scene]]
problem = "add"
size = "1x2x3"
methods = ["cpu/tuned:pined", "cpu/tunde"]
captoin = "x"
[[scene]]
view = "chart"
duration = -1
[[scene]]
problem = "flip"
methods = "cpu/*"
note = "It takes {cuda/tuned}."
guess = "yes"
)");
  for (const char* fault :
       {"t.toml:3: '1x2x3' is not a size", "t.toml:4: add has no method 'cpu/tunde'; did you mean cpu/tuned?",
        "t.toml:5: a scene has no key 'captoin'; did you mean caption?", "t.toml:6: the scene needs a problem",
        "t.toml:7: view is one of race, sweep", "t.toml:8: duration", "t.toml:12: 'cuda/tuned' in braces",
        "t.toml:13: guess"}) {
    EXPECT_THAT(faults, HasSubstr(fault));
  }
}

TEST(Presentation, ListsTheErrorsOfSlidesByLine) {
  const std::string errors = faults_in_talk(R"([[scene]]
view = "slide"
size = 9
bullets = ["{gpu}",
           "{absent: gpu}",
           "{a: cpu/memcpy}",
           3]
code = "x"
highlight = [2]
[[scene]]
name = "a"
problem = "add"
bullets = ["x"]
caption = "{a: cpu}"
speaker_notes = "{"
[[scene]]
name = "a"
problem = "add"
)");
  for (const char* error :
       {":1: the slide needs a caption", ":3: a slide has no key 'size'", ":4: a slide's field names a scene",
        ":5: no scene has name = \"absent\"", ":6: 'cpu/memcpy' in braces", ":7: each of bullets is text",
        ":9: each line of highlight is a whole number from 1 to 1", ":13: a scene has no key 'bullets' unless",
        ":14: only a slide or speaker_notes", ":15: a { is never closed", ":16: the scene at line 10 is also named"}) {
    EXPECT_THAT(errors, HasSubstr(error));
  }
}

TEST(Presentation, RefusesWhatIsNoTalk) {
  EXPECT_THAT(faults_in_talk("\n[[scene]\n"), HasSubstr("t.toml:2: not valid TOML"));
  EXPECT_THAT(faults_in_talk("# nothing"), HasSubstr("no scenes"));
  EXPECT_THAT(faults_in_talk("[scene]\nproblem = 'add'"), HasSubstr("begin each scene with [[scene]]"));
  EXPECT_THAT(faults_in_talk("format = 2\n[[future]]"), HasSubstr("newer gpuworth"));
}

TEST(Presentation, ReadsBackTheScenesThatItSaves) {
  const BackendRegistry& registry = get_test_registry();
  Presentation talk = read_charts_talk();
  talk.scenes.push_back({.problem = {.operation = &add_operation,
                                     .files = {"/a \"b\"\\ 100% ж.csv"},
                                     .type = ElementType::u32,
                                     .table_options = {HeaderMode::no, ColumnRange{2, 5}, ','}},
                         .methods = {{"user/mine", Transfer::pinned}},
                         .caption = "'''\"{{ ##"});
  const std::string path = testing::TempDir() + "gpuworth-saved-scenes.toml";
  std::filesystem::remove(path);
  for (const Scene& scene : talk.scenes) append_scene(path, scene);
  Presentation saved = read_presentation(path, registry);
  std::filesystem::remove(path);
  for (Presentation* one : {&talk, &saved}) {
    for (Scene& scene : one->scenes) scene.line = 0;
  }
  EXPECT_EQ(saved.scenes, talk.scenes);
}

TEST(Caption, StatesOnlyWhatWasMeasured) {
  const auto timed = [](const char* method, double time) {
    return Result{.method = method, .round_trip = Milliseconds(time), .sample_count = 10};
  };
  const ResultSet race{{},
                       {timed("cpu/loop", 6),
                        timed("cpu/tuned", 2),
                        timed("cpu/simd", 2.05),
                        {.method = "gl/tuned", .status = Status::wrong}}};
  const auto filled = [&](const char* caption) {
    return fill_caption(caption, race, std::mem_fn(&Result::round_trip));
  };
  EXPECT_EQ(filled("{{{cpu/loop}}} 100%"), "{6.00 ms} 100%");
  EXPECT_EQ(filled("{cpu vs cpu/loop}, {cpu/loop vs cpu/tuned}, {cpu/simd vs cpu/tuned}"),
            "3.0× as fast as, 3.0× as slow as, level with");
  for (const char* unmeasured : {"a {gpu vs cpu}", "a {gl/tuned}", "{cpu/loop} {cuda/tuned}"})
    EXPECT_EQ(filled(unmeasured), "");
}

}  // namespace
}  // namespace gpuworth
