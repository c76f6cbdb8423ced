#include <fmt/core.h>

#include "app/cli/report/document.h"
#include "core/base/control_characters.h"

namespace gpuworth::document {
namespace {

constexpr std::string_view html_head = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>gpuworth report</title>
<style>
:root { color-scheme: light dark; --page: #fff; --panel: #f2f4f8; --text: #12161d; --muted: #4a5464; --rule: #d3d9e4;
  --c0: #1462d6; --c1: #00835f; --c2: #c46a00; --c3: #8b5cf6; --c4: #c4321c; --c5: #4a5464; }
@media (prefers-color-scheme: dark) {
  :root { --page: #0f1216; --panel: #1a1e26; --text: #eef1f6; --muted: #a0a9b8; --rule: #313949;
    --c0: #6cb8ff; --c1: #3dd6a3; --c2: #f2c063; --c3: #b79bff; --c4: #ff7a66; --c5: #a0a9b8; }
}
body { max-width: 68rem; margin: 0 auto; padding: 1rem 1rem 3rem; background: var(--page); color: var(--text);
  font: 16px/1.45 system-ui, sans-serif; }
h1, h2, h3, p, figcaption, .legend { overflow-wrap: anywhere; }
h2 { margin-top: 2.5rem; padding-bottom: .25rem; border-bottom: 2px solid var(--rule); }
h3 { margin-top: 2.25rem; }
p { color: var(--muted); }
.verdict { padding: .7rem 1rem; border-left: 4px solid var(--c0); background: var(--panel); color: var(--text); font-weight: 600; }
.table { margin: 1rem 0; overflow-x: auto; }
table { border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums; }
th, td { padding: .3rem .6rem; border-bottom: 1px solid var(--rule); text-align: left; white-space: nowrap; }
th { color: var(--muted); }
td[colspan] { color: var(--muted); white-space: normal; overflow-wrap: anywhere; }
.number { text-align: right; }
figure { margin: 1rem 0; padding: .8rem 1rem; border-radius: 8px; background: var(--panel); break-inside: avoid; }
figcaption { font-weight: 600; }
.legend { margin: .2rem 0 .5rem; font-size: 14px; }
.legend span { display: inline-block; margin-right: 1rem; }
.legend svg { display: inline; width: 24px; margin-right: .3rem; }
svg { display: block; width: 100%; overflow: visible; font-size: 13px; }
svg svg { overflow: hidden; }
svg.lines { width: calc(100% - 76px); margin-left: 56px; }
text { fill: var(--text); }
text.tick { fill: var(--muted); font-size: 12px; }
line { stroke: currentColor; }
circle, rect { fill: currentColor; }
.grid { color: var(--rule); }
.c0 { color: var(--c0); } .c1 { color: var(--c1); } .c2 { color: var(--c2); }
.c3 { color: var(--c3); } .c4 { color: var(--c4); } .c5 { color: var(--c5); }
.dashed { stroke-dasharray: 5 4; }
</style>
)";

std::string render_html_table(const Table& table) {
  std::string html = "<div class=\"table\"><table>\n";
  for (const std::vector<std::string>& row : table.get_rows()) {
    const char* tag = &row == &table.get_rows().front() ? "th" : "td";
    html += "<tr>";
    for (size_t column = 0; column < row.size(); ++column) {
      std::string attribute = table.is_right_aligned(column) ? " class=\"number\"" : "";
      if (column + 1 == row.size() && row.size() < table.get_column_count())
        attribute = fmt::format(" colspan=\"{}\"", table.get_column_count() - column);
      html += fmt::format("<{0}{1}>{2}</{0}>", tag, attribute, escape_html(row[column]));
    }
    html += "</tr>\n";
  }
  return html + "</table></div>\n";
}

}  // namespace

std::string escape_html(std::string_view text) {
  std::string escaped;
  for (const char letter : escape_control_characters(text)) {
    if (std::string_view("<>&\"'").contains(letter)) {
      escaped += fmt::format("&#{};", static_cast<int>(letter));
    } else {
      escaped += letter;
    }
  }
  return escaped;
}

std::string render_html(const Document& document) {
  std::string html(html_head);
  for (const Block& block : document) {
    if (const auto* heading = std::get_if<Heading>(&block))
      html += fmt::format("<h{0}>{1}</h{0}>\n", heading->level, escape_html(heading->text));
    if (const auto* paragraph = std::get_if<Paragraph>(&block))
      html +=
          fmt::format("<p{}>{}</p>\n", paragraph->is_verdict ? " class=\"verdict\"" : "", escape_html(paragraph->text));
    if (const auto* table = std::get_if<Table>(&block)) html += render_html_table(*table);
    if (const auto* chart = std::get_if<Chart>(&block)) html += render_chart(*chart);
  }
  return html;
}

}  // namespace gpuworth::document
