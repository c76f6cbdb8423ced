#include "core/io/matrix/decimal_marks.h"

namespace gpuworth {
namespace {

/// One to three digits, the mark, and three more.
bool could_group_thousands(std::string_view number, char mark) {
  return number.find_first_of("eEdD") == std::string_view::npos &&
         has_digit_groups(number.substr(number.find_first_of("0123456789.,")), mark);
}

}  // namespace

void DecimalMarks::see_point(const Cell& cell) {
  has_point_ = true;
  has_sure_point_ = !could_group_thousands(cell.text, '.');
}

void DecimalMarks::see_comma(const Cell& cell, size_t offset, size_t column) {
  if (!first_comma_) first_comma_ = {offset, column, excerpt(cell.text)};
  has_sure_comma_ = has_sure_comma_ || !could_group_thousands(cell.text, ',');
}

void DecimalMarks::add(const DecimalMarks& later) {
  if (!first_comma_) first_comma_ = later.first_comma_;
  has_point_ = has_point_ || later.has_point_;
  has_sure_comma_ = has_sure_comma_ || later.has_sure_comma_;
  has_sure_point_ = has_sure_point_ || later.has_sure_point_;
}

std::optional<TextFault> DecimalMarks::doubt(char separator) const {
  // Spreadsheets separate with semicolons just where the comma is the decimal mark.
  if (!first_comma_ || (!has_point_ && (has_sure_comma_ || separator == ';'))) return std::nullopt;
  TextFault fault = *first_comma_;
  fault.cause += has_point_ ? " has a comma, and other numbers have a point" : " could be a decimal or thousands";
  fault.cause += "; give --decimal , or --decimal . to name the decimal mark";
  return fault;
}

}  // namespace gpuworth
