#pragma once

#include "app/ui/views/views.h"

/// The parts that dialogs are made of.
namespace gpuworth {

/// Shades the screen, on which a click closes the dialog, and returns the card's inside, below its title.
Box draw_card(const View& view, std::string_view title, float width, float height);

/// A line of a list. Returns whether it was clicked.
bool draw_choice(const View& view, Box box, std::string_view name, std::string_view note, bool chosen);

/// Returns whether Enter was pressed in it.
bool draw_text_field(const View& view, Box box, const char* id, std::string& text, bool take_focus);

}  // namespace gpuworth
