#include "app/ui/views/card.h"

namespace gpuworth {

Box draw_card(const View& view, std::string_view title, float width, float height) {
  Canvas& canvas = view.canvas;
  const Box card = canvas.whole().centred(width, height);
  canvas.fill(canvas.whole(), theme::shade);
  canvas.fill(card, theme::panel, 18);
  canvas.outline(card, theme::control, 18);
  const bool on_card =
      ImGui::IsMouseHoveringRect(canvas.pixel({card.left, card.top}), canvas.pixel({card.right, card.bottom}));
  if (ImGui::IsMouseClicked(ImGuiMouseButton_Left) && !on_card) view.send(action::ToggleOverlay{Overlay::none});

  Box inside = card.inset(44, 30);
  canvas.text(inside.cut_top(56), title, {Face::title});
  inside.cut_top(16);
  return inside;
}

bool draw_choice(const View& view, Box box, std::string_view name, std::string_view note, bool chosen) {
  Canvas& canvas = view.canvas;
  const Box band = box.inset(0, 2);
  const Pointer pointer = canvas.sense(band);
  if (chosen || pointer.hovers) canvas.fill(band, chosen ? theme::control : theme::highlight, 9);
  box = box.inset(16, 0);
  box.cut_left(canvas.text(box, name) + 24);
  canvas.text(box, note, {Face::small, theme::muted, Align::right});
  return pointer.clicked;
}

bool draw_text_field(const View& view, Box box, const char* id, std::string& text, bool take_focus) {
  const float scale = view.canvas.scale();
  ImGui::PushStyleColor(ImGuiCol_FrameBg, view.canvas.ink(theme::background));
  ImGui::PushStyleColor(ImGuiCol_Text, view.canvas.ink(theme::text));
  ImGui::PushStyleVar(ImGuiStyleVar_FrameRounding, 9 * scale);
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {16 * scale, (box.height() * scale - ImGui::GetFontSize()) / 2});
  ImGui::SetCursorScreenPos(view.canvas.pixel({box.left, box.top}));
  ImGui::SetNextItemWidth(box.width() * scale);
  if (take_focus) ImGui::SetKeyboardFocusHere();
  constexpr size_t longest = 4096;
  text.resize(longest);
  const bool entered = ImGui::InputText(id, text.data(), longest,
                                        ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll);
  text.resize(text.find('\0'));
  ImGui::PopStyleVar(2);
  ImGui::PopStyleColor(2);
  view.canvas.ask_for_glyphs(text);
  return entered;
}

}  // namespace gpuworth
