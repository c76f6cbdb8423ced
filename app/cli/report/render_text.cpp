// The two formats without charts: the terminal's and Markdown.

#include <fmt/format.h>

#include <cctype>

#include "app/cli/report/document.h"
#include "core/base/control_characters.h"

namespace gpuworth::document {
namespace {

std::string escape_markdown(std::string_view raw_text) {
  const std::string text = escape_control_characters(raw_text);
  std::string escaped;
  for (size_t index = 0; index < text.size(); ++index) {
    const char letter = text[index];
    // GitHub links a bare "http://" or "www.".
    const bool starts_link = text.compare(index, 3, "://") == 0 || (letter == '.' && escaped.ends_with("www"));
    if (starts_link || std::string_view("\\`*_[]|~#!$@").contains(letter)) escaped += '\\';
    escaped += letter == '<' ? "&lt;" : letter == '>' ? "&gt;" : letter == '&' ? "&amp;" : std::string(1, letter);
  }
  return escaped;
}

std::string render_markdown_paragraph(const Paragraph& paragraph) {
  std::string text = escape_markdown(paragraph.text);
  if (paragraph.is_verdict) return fmt::format("**{}**\n", text);
  // These could start a list, a rule or a code block.
  if (text.find_first_of("0123456789 +-=") == 0)
    text.replace(0, 1, fmt::format("&#{};", static_cast<int>(text.front())));
  return text + '\n';
}

std::string render_markdown_table(const Table& table) {
  std::string text;
  for (const std::vector<std::string>& row : table.get_rows()) {
    for (size_t column = 0; column < table.get_column_count(); ++column)
      text += fmt::format("| {} ", column < row.size() ? escape_markdown(row[column]) : "");
    text += "|\n";
    if (&row != &table.get_rows().front()) continue;
    for (size_t column = 0; column < table.get_column_count(); ++column)
      text += table.is_right_aligned(column) ? "|--:" : "|---";
    text += "|\n";
  }
  return text;
}

}  // namespace

std::string render_text(const Document& document) {
  std::vector<std::string> parts;
  for (const Block& block : document) {
    if (const auto* heading = std::get_if<Heading>(&block); heading != nullptr && heading->level > 1)
      parts.push_back(
          fmt::format("{0} {1} {0}\n", heading->level == 2 ? "==" : "--", escape_control_characters(heading->text)));
    if (const auto* paragraph = std::get_if<Paragraph>(&block))
      parts.push_back(escape_control_characters(paragraph->text) + '\n');
    if (const auto* table = std::get_if<Table>(&block)) parts.push_back(table->text());
  }
  return fmt::format("{}", fmt::join(parts, "\n"));
}

std::string render_markdown(const Document& document) {
  std::string text;
  for (const Block& block : document) {
    if (const auto* heading = std::get_if<Heading>(&block))
      text += fmt::format("{} {}\n\n", std::string(heading->level, '#'), escape_markdown(heading->text));
    if (const auto* paragraph = std::get_if<Paragraph>(&block)) text += render_markdown_paragraph(*paragraph) + '\n';
    if (const auto* table = std::get_if<Table>(&block)) text += render_markdown_table(*table) + '\n';
  }
  return text;
}

}  // namespace gpuworth::document
