#include "core/io/matrix/placeholders.h"

#include <algorithm>
#include <array>

namespace gpuworth {
namespace {

constexpr size_t no_position = std::string_view::npos;

bool is_lower(char letter) { return letter >= 'a' && letter <= 'z'; }
bool is_upper(char letter) { return letter >= 'A' && letter <= 'Z'; }
bool is_past_ascii(char letter) { return static_cast<unsigned char>(letter) > 127; }
bool is_among(char letter, std::string_view letters) { return letters.find(letter) != no_position; }

/// The nearest letter on either side that is none of `skipped`. The text's ends count as line ends.
char last_of(std::string_view before, std::string_view skipped) {
  const size_t at = before.find_last_not_of(skipped);
  return at == no_position || before[at] == '\r' ? '\n' : before[at];
}
char first_of(std::string_view after, std::string_view skipped) {
  const size_t at = after.find_first_not_of(skipped);
  return at == no_position || after[at] == '\r' ? '\n' : after[at];
}

bool follows_a_cell(std::string_view before) { return last_of(before, " \t") != '\n'; }
bool follows_separator(std::string_view before) {
  return follows_a_cell(before) && is_among(last_of(before, " "), ",;|\t");
}

/// Whether the line goes on with numbers or more errors, and not with prose.
bool numbers_follow(std::string_view after) {
  // The letters are those of exponents, nan and inf.
  return is_among(first_of(after, " \t,;|+-.#naifNAIF"), "0123456789") &&
         first_of(after, " \t,;|+-.#naifNAIF0123456789eE") == '\n';
}

/// A column too narrow for its number is filled with #. So are rules, and the starts of headings.
bool is_overflow(std::string_view before, size_t length, std::string_view after) {
  if (length < 2) return false;
  const char next = first_of(after, " ");
  if (is_among(next, ",;|")) return true;
  if (next == '\t' && (numbers_follow(after) || first_of(after, " \t") == '#')) return true;
  const bool ends_line = first_of(after, " \t#") == '\n';
  if (ends_line && follows_separator(before)) return true;
  // Between blanks, a short run is more likely to start a comment.
  return length >= 4 && (numbers_follow(after) || (ends_line && follows_a_cell(before)));
}

/// Each language has its own names, all in capitals. Which letters past ASCII are capitals depends on the encoding, so
/// such a name must also be punctuated as an error, or stand among cells.
bool is_error_name(std::string_view before, std::string_view name, std::string_view after) {
  if (name.size() < 2 || !(is_upper(name[0]) || is_past_ascii(name[0])) || std::ranges::any_of(name, is_lower))
    return false;
  const bool is_punctuated = name.ends_with('!') || name.ends_with('?') || name.find('/') != no_position;
  const bool fills_cell = is_among(first_of(after, " "), ",;|\t\n\"#");
  if (numbers_follow(after) || name == "N/A") return true;
  if (is_punctuated) return fills_cell || is_among(first_of(after, " -"), "0123456789");
  return fills_cell && (std::ranges::count_if(name, is_upper) >= 2 || follows_separator(before));
}

}  // namespace

bool begins_error_value(std::string_view before, std::string_view rest) {
  if (before.ends_with('#')) return true;  // No comment began there.
  const std::string_view word = rest.substr(0, rest.find_first_of(" \t,;|\"\r\n"));
  const std::string_view after = rest.substr(word.size());
  // Microsoft's C library wrote 1.#INF00e+000 and -1.#J.
  if (before.ends_with("1.") && word.size() > 1 && is_upper(word[1])) return true;
  if (word.find_first_not_of('#') == no_position) return is_overflow(before, word.size(), after);
  return is_error_name(before, word.substr(1), after);
}

bool is_placeholder(std::string_view cell) {
  constexpr auto words = std::to_array<std::string_view>(
      {"NA", "N/A", "n/a", "<NA>", "NULL", "null", "\\N",  "None", "missing", "?",      "-",
       ".",  "--",  "na",  "n.a.", "n.d.", "N.D.", "Null", "none", "NaT",     "\u2013", "\u2014"});
  const bool is_fortran = cell.find('*') != no_position && cell.find_first_not_of("*0123456789.+-EeDd") == no_position;
  const bool is_error =
      cell.starts_with('#') && cell.size() > 1 && std::ranges::none_of(cell, is_lower) &&
      (cell.size() != 7 || cell.find_first_not_of("0123456789ABCDEF", 1) != no_position);  // Not a colour.
  return is_fortran || is_error || cell.starts_with("Err:") || std::ranges::count(words, cell) > 0;
}

}  // namespace gpuworth
