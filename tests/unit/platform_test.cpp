// Behaviour that depends on the host: cgroups, process creation, keyboard layouts, scripts and GL versions.

#include <SDL.h>
#include <fcntl.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>
#include <map>

#include "app/ui/display.h"
#include "app/ui/keyboard_layout.h"
#include "app/ui/line_breaks.h"
#include "core/base/file.h"
#include "core/base/subprocess.h"
#include "core/base/system.h"

namespace gpuworth {
namespace {

/// `available_memory` on a host with 1,024,000 bytes free, whose /proc and /sys also hold `files`.
size_t get_available_memory_with(std::map<std::string, std::string> files) {
  const std::filesystem::path root = fmt::format("{}gpuworth-cgroups-{}", testing::TempDir(), getpid());
  files["proc/meminfo"] = "MemTotal: 9000 kB\nMemAvailable:    1000 kB\n";
  for (const auto& [path, contents] : files) {
    std::filesystem::create_directories((root / path).parent_path());
    write_file(root / path, contents);
  }
  const size_t bytes = system::available_memory(root.c_str());
  std::filesystem::remove_all(root);
  return bytes;
}

constexpr const char* cgroup_v1_unlimited = "9223372036854771712\n";

TEST(Cgroups, V1LimitOfAnAncestorApplies) {
  EXPECT_EQ(get_available_memory_with({
                {"proc/self/cgroup", "5:cpu,cpuacct:/other\n4:blkio,memory:/slurm/job:7/step\n0::/\n"},
                {"sys/fs/cgroup/memory/memory.limit_in_bytes", cgroup_v1_unlimited},
                {"sys/fs/cgroup/memory/other/memory.limit_in_bytes", "10\n"},
                {"sys/fs/cgroup/memory/slurm/job:7/memory.limit_in_bytes", "5000\n"},
                {"sys/fs/cgroup/memory/slurm/job:7/memory.stat", "rss 1\ntotal_cache 900\ntotal_rss 2000\n"},
                {"sys/fs/cgroup/memory/slurm/job:7/step/memory.limit_in_bytes", cgroup_v1_unlimited},
            }),
            3000);
}

TEST(Cgroups, V1ContainerHasItsLimitAtTheMountPoint) {
  EXPECT_EQ(get_available_memory_with({{"proc/self/cgroup", "4:memory:/docker/1f\n"},
                                       {"sys/fs/cgroup/memory/memory.limit_in_bytes", "7000\n"}}),
            7000);
}

TEST(Cgroups, V2LimitApplies) {
  EXPECT_EQ(get_available_memory_with({{"proc/self/cgroup", "1:name=systemd:/other\n0::/a/b\n"},
                                       {"sys/fs/cgroup/a/memory.max", "6000\n"},
                                       {"sys/fs/cgroup/a/memory.stat", "anon 500\nfile 900\n"},
                                       {"sys/fs/cgroup/a/b/memory.max", "max\n"}}),
            5500);
}

TEST(Cgroups, WithoutALimitTheHostsMemoryIsAvailable) {
  EXPECT_EQ(get_available_memory_with({{"proc/self/cgroup", "4:memory:/\n"},
                                       {"sys/fs/cgroup/memory/memory.limit_in_bytes", cgroup_v1_unlimited}}),
            1'024'000);
}

TEST(Subprocess, InheritsADescriptorRedirectedToItself) {
  const Descriptor file(open("/dev/null", O_RDONLY | O_CLOEXEC));
  const std::string script = fmt::format("test -e /proc/self/fd/{} && test \"$(pwd -P)\" = /dev", file.get());
  SpawnOptions options{"/bin/sh", {"sh", "-c", script}, {}, "/dev"};
  EXPECT_EQ(wait_for_exit(spawn_process(options, "sh")).cause, "exit status 1");
  options.redirections = {{file.get(), file.get()}};
  EXPECT_TRUE(wait_for_exit(spawn_process(options, "sh")).is_success);
}

TEST(Subprocess, ReportsWhyAProgramCannotStart) {
  EXPECT_THAT([] { spawn_process({"/nonexistent", {"x"}, {}}, "cannot start x"); },
              testing::ThrowsMessage<std::system_error>("cannot start x: No such file or directory"));
}

TEST(KeyboardLayout, MapsTypedTextToShortcuts) {
  struct Case {
    const char* layout;
    const char* text;
    KeyPress key_press;
    const char* expected;
  };
  for (const auto& [layout, text, key_press, expected] : std::initializer_list<Case>{
           {"us", "?", {SDL_SCANCODE_SLASH, KMOD_LSHIFT}, "?"},
           {"dvorak", "'", {SDL_SCANCODE_Q}, "'"},
           {"ru", "ф", {SDL_SCANCODE_A}, "a"},
           {"ru", "Я", {SDL_SCANCODE_Z, KMOD_CAPS}, "z"},
           {"ru", "ъ", {SDL_SCANCODE_RIGHTBRACKET}, "]"},
           {"ru", "б", {SDL_SCANCODE_COMMA}, ","},
           {"ru", "ю", {SDL_SCANCODE_PERIOD}, "."},
           {"ru", "?", {SDL_SCANCODE_7, KMOD_LSHIFT}, "?"},
           {"fr", "a", {SDL_SCANCODE_Q}, "a"},
           {"fr", "à", {SDL_SCANCODE_0}, "0"},
           {"fr", "-", {SDL_SCANCODE_6}, "6"},
           {"fr", ")", {SDL_SCANCODE_MINUS}, "-"},
           {"fr", "[", {SDL_SCANCODE_5, KMOD_MODE}, "["},
           {"bepo", "é", {SDL_SCANCODE_W}, "é"},
           {"de", "+", {SDL_SCANCODE_RIGHTBRACKET}, "+"},
           {"input method", "行", {}, "行"},
       }) {
    EXPECT_EQ(get_shortcut_key(text, key_press), expected) << layout << ": " << text;
  }
}

std::vector<std::string_view> split_at_line_breaks(std::string_view text) {
  std::vector<std::string_view> segments;
  for (size_t start = 0; start < text.size(); start += segments.back().size())
    segments.push_back(text.substr(start, find_line_break(text, start) - start));
  return segments;
}

TEST(LineBreaks, FollowEachScriptsRules) {
  using testing::ElementsAre;
  EXPECT_THAT(split_at_line_breaks("é big, GPU"), ElementsAre("é", " big,", " GPU"));
  EXPECT_THAT(split_at_line_breaks("행렬 곱셈"), ElementsAre("행렬", " 곱셈"));
  EXPECT_THAT(split_at_line_breaks("用GPU「行列」は、速 い。"),
              ElementsAre("用", "GPU", "「行", "列」", "は、", "速", " い。"));
  EXPECT_THAT(split_at_line_breaks("\xE8\xA1"), ElementsAre("\xE8\xA1"));
}

// tests/ui/test_desktops.py also runs this on OpenGL 3.1 and OpenGL ES.
TEST(DrawLists, ExceedTheRangeOf16BitIndices) {
  constexpr int side = 200;
  Display display(Display::Kind::offscreen, FrameSize{side, side});
  display.draw({}, [](Canvas&) {
    for (int y = 0; y < side; ++y) {
      for (int x = 0; x < side; ++x) {
        const ImVec2 corner(static_cast<float>(x), static_cast<float>(side - 1 - y));
        ImGui::GetForegroundDrawList()->AddRectFilled(corner, {corner.x + 1, corner.y + 1}, IM_COL32(x, y, 7, 255));
      }
    }
  });
  const SharedFrame frame = display.frame();
  for (int index = 0; index < side * side; ++index)
    ASSERT_EQ(frame->pixels[index], IM_COL32(index % side, index / side, 7, 255)) << index;
}

}  // namespace
}  // namespace gpuworth
