#include "app/ui/imgui_backends.h"

#include <epoxy/gl.h>

#include <algorithm>
#include <bit>
#include <memory>
#include <vector>

namespace gpuworth {
namespace {

constexpr int max_indexed_vertex_count = 1 << 16;

using OwnedDrawList = std::unique_ptr<ImDrawList, void (*)(ImDrawList*)>;

/// Appends one list for each run of commands with the same `VtxOffset`, rebased to offset 0.
void split_at_vertex_offsets(const ImDrawList& list, std::vector<OwnedDrawList>& parts) {
  unsigned offset = 0;
  for (const ImDrawCmd& command : list.CmdBuffer) {
    if (&command == list.CmdBuffer.begin() || command.VtxOffset != offset) {
      offset = command.VtxOffset;
      ImDrawList& part = *parts.emplace_back(list.CloneOutput(), IM_DELETE<ImDrawList>);
      part.CmdBuffer.clear();
      part.VtxBuffer.resize(std::min(list.VtxBuffer.Size - static_cast<int>(offset), max_indexed_vertex_count));
      std::copy_n(list.VtxBuffer.Data + offset, part.VtxBuffer.Size, part.VtxBuffer.Data);
    }
    parts.back()->CmdBuffer.push_back(command);
    parts.back()->CmdBuffer.back().VtxOffset = 0;
  }
}

}  // namespace

void set_mouse_position(ImVec2 position) {
#if IMGUI_VERSION_NUM < 18700
  ImGui::GetIO().MousePos = position;
#else
  ImGui::GetIO().AddMousePosEvent(position.x, position.y);
#endif
}

void reload_font_texture() {
#if IMGUI_VERSION_NUM < 19200  // Later backends update their textures themselves.
  ImGui_ImplOpenGL3_DestroyFontsTexture();
  ImGui_ImplOpenGL3_CreateFontsTexture();
#endif
}

void keep_texture_filters() {
#if IMGUI_VERSION_NUM >= 19200  // The backend of 1.92.8 binds a linear sampler, which would blur the heat maps.
  if (epoxy_gl_version() < (epoxy_is_desktop_gl() ? 33 : 30)) return;
  ImGui::GetBackgroundDrawList()->AddCallback([](const ImDrawList*, const ImDrawCmd*) { glBindSampler(0, 0); },
                                              nullptr);
#endif
}

uint64_t get_texture_key(const ImDrawCmd& command) {
#if IMGUI_VERSION_NUM < 19200
  return std::bit_cast<uint64_t>(command.TextureId);
#else
  return command.TexRef._TexID;  // GetTexID asserts that the font texture has been uploaded.
#endif
}

void enable_large_draw_lists() { ImGui::GetIO().BackendFlags |= ImGuiBackendFlags_RendererHasVtxOffset; }

void render_draw_data(ImDrawData& data) {
  const bool backend_applies_vertex_offsets = epoxy_is_desktop_gl() && epoxy_gl_version() >= 32;
  if (backend_applies_vertex_offsets || data.TotalVtxCount < max_indexed_vertex_count)
    return ImGui_ImplOpenGL3_RenderDrawData(&data);
  std::vector<OwnedDrawList> parts;
  for (int index = 0; index < data.CmdListsCount; ++index) split_at_vertex_offsets(*data.CmdLists[index], parts);
  ImVector<ImDrawList*> lists;
  for (const OwnedDrawList& part : parts) lists.push_back(part.get());
  ImDrawData split_data = data;
  split_data.CmdListsCount = lists.Size;
#if IMGUI_VERSION_NUM < 18980
  split_data.CmdLists = lists.Data;
#else
  split_data.CmdLists = lists;
#endif
  ImGui_ImplOpenGL3_RenderDrawData(&split_data);
}

}  // namespace gpuworth
