#include "app/ui/display.h"

#include <SDL.h>
#include <gmock/gmock.h>

namespace gpuworth {
namespace {

void push_drop(SDL_EventType type, const char* path = nullptr) {
  SDL_Event event{};
  event.drop.type = type;
  event.drop.file = path != nullptr ? SDL_strdup(path) : nullptr;
  ASSERT_EQ(SDL_PushEvent(&event), 1);
}

TEST(Display, HandsOverTheFilesOfOneDropTogether) {
  SDL_setenv("SDL_VIDEODRIVER", "offscreen", 1);
  Display display(Display::Kind::window, FrameSize{320, 180});
  push_drop(SDL_DROPBEGIN);
  push_drop(SDL_DROPFILE, "a.npy");
  EXPECT_THAT(display.take_input().dropped_files, testing::IsEmpty());
  push_drop(SDL_DROPFILE, "b.npy");
  push_drop(SDL_DROPCOMPLETE);
  EXPECT_THAT(display.take_input().dropped_files, testing::ElementsAre("a.npy", "b.npy"));
}

}  // namespace
}  // namespace gpuworth
