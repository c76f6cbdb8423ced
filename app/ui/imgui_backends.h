#pragma once

#include <imgui.h>

#include <cstdint>

// Distributions differ on whether the backends' headers are in a subdirectory.
#if !__has_include(<backends/imgui_impl_opengl3.h>)
#include <imgui_impl_opengl3.h>
#include <imgui_impl_sdl2.h>
#elif IMGUI_VERSION_NUM < 18930
#include <backends/imgui_impl_opengl3.h>
#include <backends/imgui_impl_sdl.h>
#else
#include <backends/imgui_impl_opengl3.h>
#include <backends/imgui_impl_sdl2.h>
#endif

/// The calls to ImGui's SDL2 and OpenGL backends that depend on the version of ImGui, 1.86 to 1.92, or of the context.
namespace gpuworth {

void set_mouse_position(ImVec2 position);
/// Call this after the font atlas changes.
void reload_font_texture();
/// Makes this frame use each texture's own filters. Call it after `ImGui::NewFrame`.
void keep_texture_filters();
/// Differs between commands that draw different images.
uint64_t get_texture_key(const ImDrawCmd& command);

/// Lets a draw list exceed the range of 16-bit indices on every context. `render_draw_data` must then draw it.
void enable_large_draw_lists();
void render_draw_data(ImDrawData& data);

}  // namespace gpuworth
