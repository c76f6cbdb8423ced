#include "app/ui/display.h"

#include <SDL.h>
#include <epoxy/gl.h>

#include <array>
#include <thread>

#include "app/session/key_bindings.h"
#include "app/ui/imgui_backends.h"
#include "core/base/file.h"
#include "core/base/random.h"

namespace gpuworth {
namespace {

struct ContextVersion {
  SDL_GLprofile profile;
  int major;
  int minor;
  const char* glsl_directive;
};
/// In order of preference. Mesa's drivers for Raspberry Pi and Mali stop at OpenGL 3.1.
constexpr std::array<ContextVersion, 3> context_versions{{{SDL_GL_CONTEXT_PROFILE_CORE, 3, 2, "#version 150"},
                                                          {SDL_GL_CONTEXT_PROFILE_COMPATIBILITY, 3, 0, "#version 130"},
                                                          {SDL_GL_CONTEXT_PROFILE_ES, 3, 0, "#version 300 es"}}};

[[noreturn]] void fail_to_draw() {
  throw std::runtime_error(fmt::format(
      "cannot draw: {}. Drawing needs OpenGL 3.0 or OpenGL ES 3.0: install libgl1, libegl1 and libgl1-mesa-dri",
      SDL_GetError()));
}

bool is_printable(SDL_Keycode key) { return key >= ' ' && key <= '~'; }

bool start_video() {
  SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
  return SDL_WasInit(SDL_INIT_VIDEO) != 0 || SDL_InitSubSystem(SDL_INIT_VIDEO) == 0;
}

FrameSize most_of_the_screen() {
  SDL_Rect screen{0, 0, 1600, 900};
  SDL_GetDisplayUsableBounds(0, &screen);
  const int width = std::min(screen.w, screen.h * 16 / 9) * 7 / 8;
  return {width, width * 9 / 16};
}

/// SDL's offscreen surface has whatever size the driver likes. Both objects go with the context.
void draw_into_own_framebuffer(FrameSize size) {
  GLuint framebuffer = 0;
  GLuint colour = 0;
  glGenFramebuffers(1, &framebuffer);
  glGenRenderbuffers(1, &colour);
  glBindRenderbuffer(GL_RENDERBUFFER, colour);
  glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, size.width, size.height);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
  glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, colour);
  if (glCheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE) {
    throw InputError("this GL driver cannot draw frames of {}x{}", size.width, size.height);
  }
}

size_t digest_of(const ImDrawData& data) {
  size_t digest = 0;
  for (int index = 0; index < data.CmdListsCount; ++index) {
    const ImDrawList& list = *data.CmdLists[index];
    digest = random_bits(digest, std::hash<std::string_view>{}(
                                     as_text(std::as_bytes(std::span(list.VtxBuffer.Data, list.VtxBuffer.Size)))));
    for (const ImDrawCmd& command : list.CmdBuffer) {
      digest = random_bits(digest, get_texture_key(command));
      digest = random_bits(digest, reinterpret_cast<uintptr_t>(command.UserCallbackData));
    }
  }
  return digest;
}

}  // namespace

bool Display::is_possible() {
  const auto is_set = [](const char* name) { return SDL_getenv(name) != nullptr && *SDL_getenv(name) != '\0'; };
  if (is_set("SDL_VIDEODRIVER")) return start_video();
  // With no display SDL quietly falls back to a driver that nobody sees.
  return (is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")) && start_video() &&
         std::string_view(SDL_GetCurrentVideoDriver()) != "offscreen" &&
         std::string_view(SDL_GetCurrentVideoDriver()) != "dummy";
}

Display::Display(Kind kind, std::optional<FrameSize> size)
    : kind_(kind),
      size_(size.value_or(FrameSize{})),
      window_(nullptr, SDL_DestroyWindow),
      context_(nullptr, SDL_GL_DeleteContext) {
  if (kind == Kind::offscreen) {
    SDL_QuitSubSystem(SDL_INIT_VIDEO);
    SDL_SetHintWithPriority(SDL_HINT_VIDEODRIVER, "offscreen", SDL_HINT_OVERRIDE);
  }
  if (!start_video()) fail_to_draw();
  if (kind == Kind::window && !size) size_ = most_of_the_screen();
  const char* glsl_directive = create_window_and_context();
  SDL_SetWindowMinimumSize(window_.get(), 320, 180);
  renderer_ = reinterpret_cast<const char*>(glGetString(GL_RENDERER));
  if (kind == Kind::offscreen) draw_into_own_framebuffer(size_);
  SDL_GL_SetSwapInterval(1);
  ImGui::CreateContext();
  ImGui::GetIO().IniFilename = nullptr;
  if (kind == Kind::window) ImGui_ImplSDL2_InitForOpenGL(window_.get(), context_.get());
  ImGui_ImplOpenGL3_Init(glsl_directive);
  enable_large_draw_lists();
}

const char* Display::create_window_and_context() {
  for (const ContextVersion& version : context_versions) {
    window_.reset();  // SDL selects a window's GL library and pixel format by the profile.
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, version.profile);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, version.major);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, version.minor);
    SDL_GL_SetAttribute(SDL_GL_DEPTH_SIZE, 0);
    window_.reset(SDL_CreateWindow("starting gpuworth", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, size_.width,
                                   size_.height, SDL_WINDOW_OPENGL | SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI));
    if (window_) context_.reset(SDL_GL_CreateContext(window_.get()));
    if (context_) return version.glsl_directive;
  }
  fail_to_draw();
}

Display::~Display() {
  ImGui_ImplOpenGL3_Shutdown();
  if (kind_ == Kind::window) ImGui_ImplSDL2_Shutdown();
  ImGui::DestroyContext();
}

void Display::scale_mouse_motion(SDL_Event& event) {
  FrameSize window_size;
  SDL_GetWindowSize(window_.get(), &window_size.width, &window_size.height);
  event.motion.x = event.motion.x * size_.width / std::max(1, window_size.width);
  event.motion.y = event.motion.y * size_.height / std::max(1, window_size.height);
  mouse_ = ImVec2(static_cast<float>(event.motion.x), static_cast<float>(event.motion.y));
}

Input Display::take_input() {
  Input input;
  const bool typing = ImGui::GetIO().WantTextInput;
  for (SDL_Event event; frames_to_focus_ == 0 && SDL_PollEvent(&event) != 0;) {
    if (event.type == SDL_MOUSEMOTION) scale_mouse_motion(event);
    if (event.type == SDL_MOUSEMOTION || event.type == SDL_MOUSEBUTTONDOWN) input.has_mouse_activity = true;
    if (event.type == SDL_WINDOWEVENT) shown_digest_.reset();
    // ImGui takes one queued key a frame, so shortcuts would pile up there and spill into a later text box.
    if (typing || (event.type != SDL_KEYDOWN && event.type != SDL_TEXTINPUT)) ImGui_ImplSDL2_ProcessEvent(&event);
    if (event.type == SDL_QUIT) input.wants_to_quit = true;
    if (event.type == SDL_KEYDOWN) last_key_press_ = {event.key.keysym.scancode, event.key.keysym.mod};
    if (event.type == SDL_TEXTINPUT && !typing) {
      input.keys.push_back(get_shortcut_key(event.text.text, std::exchange(last_key_press_, {})));
      if (opens_text_box(input.keys.back())) frames_to_focus_ = 4;
    }
    if (event.type == SDL_KEYDOWN && (!typing || event.key.keysym.sym == SDLK_ESCAPE)) {
      const std::string name = SDL_GetKeyName(event.key.keysym.sym);
      // The others arrive as text, in the user's own layout.
      if (name.size() > 1) input.keys.push_back((event.key.keysym.mod & KMOD_SHIFT) != 0 ? "Shift+" + name : name);
    }
    if (event.type == SDL_WINDOWEVENT && event.window.event == SDL_WINDOWEVENT_LEAVE) mouse_.reset();
    if (event.type == SDL_DROPFILE) {
      dropping_.emplace_back(event.drop.file);
      SDL_free(event.drop.file);
    }
    if (event.type == SDL_DROPTEXT) SDL_free(event.drop.file);
    if (event.type == SDL_DROPCOMPLETE) input.dropped_files = std::exchange(dropping_, {});
    // ImGui looks at keys and buttons once a frame, and would miss a press whose release came with it.
    if (event.type == SDL_MOUSEBUTTONDOWN ||
        (typing && event.type == SDL_KEYDOWN && !is_printable(event.key.keysym.sym)))
      break;
  }
  return input;
}

void Display::lay_out(const Settings& settings, const std::function<void(Canvas&)>& paint) {
  ImGuiIO& io = ImGui::GetIO();
  if (kind_ == Kind::window) {
    ImGui_ImplSDL2_NewFrame();
    if (mouse_) set_mouse_position(*mouse_);  // The backend asks for the global position, which SDL can leave stale.
    SDL_GL_GetDrawableSize(window_.get(), &size_.width, &size_.height);
  }
  // ImGui's coordinates are pixels, so that fonts are rasterized at the output's resolution.
  io.DisplaySize = {static_cast<float>(size_.width), static_cast<float>(size_.height)};
  io.DisplayFramebufferScale = {1, 1};
  const float scale = Canvas::scale_for(io.DisplaySize, settings);
  if (scale > 0 && (scale != fonts_.scale() || fonts_.lacks_glyphs())) {
    const bool has_texture = fonts_.scale() > 0;
    fonts_.build(scale);
    if (has_texture) reload_font_texture();
  }
  ImGui_ImplOpenGL3_NewFrame();
  ImGui::NewFrame();
  keep_texture_filters();
  Canvas canvas(fonts_, settings.theme);
  paint(canvas);
  ImGui::Render();
  background_ = canvas.ink(theme::background);
}

void Display::draw(const Settings& settings, const std::function<void(Canvas&)>& paint) {
  lay_out(settings, paint);
  frames_to_focus_ = std::max(0, frames_to_focus_ - 1);
  // In a window, new characters can wait for the next frame.
  if (kind_ == Kind::offscreen && fonts_.lacks_glyphs()) lay_out(settings, paint);
  is_painted_ = false;
}

void Display::paint_pixels() {
  if (std::exchange(is_painted_, true)) return;
  const ImVec4 background = ImGui::ColorConvertU32ToFloat4(background_);
  glClearColor(background.x, background.y, background.z, 1);
  glClear(GL_COLOR_BUFFER_BIT);
  render_draw_data(*ImGui::GetDrawData());
}

void Display::show() {
  paint_pixels();
  SDL_GL_SwapWindow(window_.get());
  shown_digest_.reset();
}

void Display::show_if_changed() {
  const size_t digest = digest_of(*ImGui::GetDrawData());
  if (shown_digest_ != digest) show();
  shown_digest_ = digest;
}

void Display::wait_until_drawn() { glFinish(); }

void Display::wait_for_next_frame() {
  SDL_DisplayMode mode{};
  SDL_GetCurrentDisplayMode(SDL_GetWindowDisplayIndex(window_.get()), &mode);
  // A little early, so that a swap that does wait never misses its turn.
  const std::chrono::microseconds period(980'000 / (mode.refresh_rate > 0 ? mode.refresh_rate : 60));
  std::this_thread::sleep_until(next_frame_);
  next_frame_ = std::max(next_frame_ + period, Clock::now());
}

SharedFrame Display::frame() {
  const size_t digest = digest_of(*ImGui::GetDrawData());
  if (std::exchange(frame_digest_, digest) == digest && frame_ && frame_->size == size_) return frame_;
  paint_pixels();
  Frame frame{size_, std::vector<uint32_t>(static_cast<size_t>(size_.width) * size_.height)};
  glReadPixels(0, 0, size_.width, size_.height, GL_RGBA, GL_UNSIGNED_BYTE, frame.pixels.data());
  return frame_ = std::make_shared<const Frame>(std::move(frame));
}

void Display::set_title(const std::string& title) {
  if (title != SDL_GetWindowTitle(window_.get())) SDL_SetWindowTitle(window_.get(), title.c_str());
}

void Display::set_full_screen(bool full_screen) {
  if (std::exchange(full_screen_, full_screen) == full_screen) return;
  SDL_SetWindowFullscreen(window_.get(), full_screen ? SDL_WINDOW_FULLSCREEN_DESKTOP : 0);
}

}  // namespace gpuworth
