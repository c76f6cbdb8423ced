#pragma once

#include <variant>

#include "app/cli/terminal/table.h"

/// A report before it has a format. All of its strings are plain text, which each renderer escapes.
namespace gpuworth::document {

struct Heading {
  int level = 1;
  std::string text;
};

struct Paragraph {
  std::string text;
  bool is_verdict = false;
};

enum class Unit { milliseconds, bytes, ratio };

/// One value in each row, on a logarithmic axis.
struct DotChart {
  struct Row {
    std::string label;
    std::string value_text;
    double value = 0;
    double relative_iqr = 0;
    size_t legend_index = 0;
  };
  std::string title;
  Unit unit = Unit::milliseconds;
  std::vector<std::string> legend;
  std::vector<Row> rows;
};

/// Each row's parts, as fractions of their sum.
struct StackedBarChart {
  struct Row {
    std::string label;
    std::string value_text;
    std::vector<double> parts;  ///< One for each entry of `legend`.
  };
  std::string title;
  std::vector<std::string> legend;
  std::vector<Row> rows;
};

/// Times against bytes, on logarithmic axes.
struct LineChart {
  struct Point {
    double byte_count = 0;
    double milliseconds = 0;
    std::string description;
  };
  std::string title;
  std::vector<std::string> legend;
  std::vector<std::vector<Point>> series;  ///< One for each entry of `legend`.
  double requested_byte_count = 0;
};

/// A chart repeats what a table says, so only HTML has it.
using Chart = std::variant<DotChart, StackedBarChart, LineChart>;
using Block = std::variant<Heading, Paragraph, Table, Chart>;
using Document = std::vector<Block>;

std::string render_text(const Document& document);
std::string render_markdown(const Document& document);
std::string render_html(const Document& document);

/// A <figure> with inline SVG.
std::string render_chart(const Chart& chart);
/// For an element's content or a quoted attribute.
std::string escape_html(std::string_view text);

}  // namespace gpuworth::document
