#include "app/cli/terminal/table.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/control_characters.h"

namespace gpuworth {
namespace {

size_t code_points(const std::string& text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0) != 0x80; });
}

}  // namespace

Table::Table(std::vector<std::string> titles) {
  for (std::string& title : titles) {
    to_the_right_.push_back(title.starts_with('>'));
    if (to_the_right_.back()) title.erase(0, 1);
  }
  add(std::move(titles));
}

void Table::add(std::vector<std::string> cells) {
  for (std::string& cell : cells) cell = escape_control_characters(cell);
  rows_.push_back(std::move(cells));
}

std::string Table::text() const {
  const size_t columns = to_the_right_.size();
  const auto aligned_cells = [&](const auto& row) { return row.size() == columns ? columns : row.size() - 1; };
  std::vector<size_t> widths(columns);
  for (const auto& row : rows_) {
    for (size_t i = 0; i < aligned_cells(row); ++i) widths[i] = std::max(widths[i], code_points(row[i]));
  }
  std::string text;
  for (const auto& row : rows_) {
    for (size_t i = 0; i < row.size(); ++i) {
      const size_t width = i < aligned_cells(row) ? widths[i] : 0;
      text += to_the_right_[i] ? fmt::format("  {:>{}}", row[i], width) : fmt::format("  {:<{}}", row[i], width);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace gpuworth
