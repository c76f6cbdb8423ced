#include "app/ui/listing.h"

#include <algorithm>
#include <climits>
#include <set>
#include <sstream>

namespace gpuworth {
namespace {

bool is_in(std::string_view word, std::string_view list) {
  return list.find(" " + std::string(word) + " ") != std::string_view::npos;
}
bool is_word_letter(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; }
bool continues_a_character(unsigned char byte) { return (byte & 0xC0) == 0x80; }

Token kind_of(std::string_view word) {
  if (std::isdigit(static_cast<unsigned char>(word.front())) != 0) return Token::number;
  if (word.front() == '#' || is_in(word,
                                   " if else for while do break continue return const constexpr static inline template "
                                   "class struct namespace using typename private public sizeof layout uniform in "
                                   "buffer readonly writeonly restrict true false extern "))
    return Token::keyword;
  if (is_in(word,
            " void auto bool int uint unsigned float size_t uchar uint8_t uint32_t uint64_t T T4 T16 uint4 uvec4 vec4 "
            "float4 "))
    return Token::type;
  const bool is_parallel = word.starts_with("__") || word.starts_with("gl_") ||
                           is_in(word,
                                 " kernel global local shared barrier threadIdx blockIdx blockDim gridDim thread_index "
                                 "group_index parallel_ranges get_global_id get_global_size get_local_id "
                                 "get_local_size get_group_id get_num_groups ");
  return is_parallel ? Token::parallel : Token::plain;
}

/// The token that each byte of a line belongs to.
std::vector<Token> tokens_of(std::string_view line, bool& in_comment) {
  std::vector<Token> tokens;
  while (tokens.size() < line.size()) {
    const std::string_view rest = line.substr(tokens.size());
    if (in_comment || rest.starts_with("/*") || rest.starts_with("//")) {
      const bool is_block = in_comment || rest.starts_with("/*");
      const size_t end = is_block ? rest.find("*/") : std::string_view::npos;
      in_comment = is_block && end == std::string_view::npos;
      tokens.insert(tokens.end(), end == std::string_view::npos ? rest.size() : end + 2, Token::comment);
    } else if (is_word_letter(rest.front()) || rest.front() == '#') {
      const size_t length = std::find_if_not(rest.begin() + 1, rest.end(), is_word_letter) - rest.begin();
      tokens.insert(tokens.end(), length, kind_of(rest.substr(0, length)));
    } else {
      tokens.push_back(Token::plain);
    }
  }
  return tokens;
}

/// The cost of breaking `line` before each of its bytes. It is lowest between statements, then between the arguments
/// or clauses of one, and highest inside an expression.
std::vector<int> compute_break_costs(std::string_view line, const std::vector<Token>& tokens) {
  constexpr int expression_cost = 100;
  std::vector<int> costs(line.size() + 1, INT_MAX);
  int depth = 0;
  for (size_t index = 1; index < line.size(); ++index) {
    const std::string_view before = line.substr(0, index);
    const bool is_prose = tokens[index - 1] == Token::comment || tokens[index - 1] == Token::fault;
    if (!is_prose)
      depth += std::string_view("([").contains(before.back()) - std::string_view(")]").contains(before.back());
    const int nesting_cost = 10 * std::max(depth, 0);
    if (before.back() == '(' && !is_prose && line[index] != ')') costs[index] = nesting_cost + 8;
    if (line[index] != ' ' || before.back() == ' ') continue;
    const size_t next = std::min(line.find_first_not_of(' ', index), line.size() - 1);
    const std::string_view after = line.substr(next);
    const bool ends_condition =
        before.back() == ')' && depth == 0 && (is_word_letter(after.front()) || after.starts_with("++"));
    if (is_prose) {
      costs[index] = 1;
    } else if (tokens[next] == Token::comment) {
      costs[index] = 0;
    } else if (ends_condition || before.back() == ';' || before.back() == '{') {
      costs[index] = nesting_cost + 1;
    } else if (before.back() == ',') {
      costs[index] = nesting_cost + 2;
    } else if (before.back() == '=' && !before.ends_with("==") && !before.ends_with("!=") && !before.ends_with(" <=") &&
               !before.ends_with(" >=")) {
      costs[index] = nesting_cost + 3;
    } else if (after.starts_with("? ")) {
      costs[index] = nesting_cost + 20;
    } else if (after.starts_with(": ") || before.ends_with("&&") || before.ends_with("||")) {
      costs[index] = nesting_cost + 21;
    } else {
      costs[index] = nesting_cost + expression_cost;
    }
  }
  return costs;
}

/// A line breaks at the last of its cheapest points that fit, and continues with more indentation.
void add_rows(Listing& listing, size_t number, std::string_view line, const std::vector<Token>& tokens,
              size_t columns) {
  size_t at = std::min(line.find_first_not_of(' '), line.size());
  const size_t indent = at + (line.size() > columns && at > columns / 3 ? 8 - at : 0);
  const std::vector<int> costs = compute_break_costs(line, tokens);
  for (bool is_first = true; is_first || at < line.size(); is_first = false) {
    size_t column = std::min(is_first ? indent : indent + 4, columns / 2);
    size_t end = std::min(line.size(), at + columns - column);
    if (end < line.size()) {
      for (size_t index = end - 1; index > at; --index) end = costs[index] < costs[end] ? index : end;
    }
    while (end < line.size() && end > at + 1 && continues_a_character(line[end])) --end;
    ListingRow& row = listing.rows.emplace_back(ListingRow{number, is_first, {}});
    for (; at < end; ++at) {
      if (row.pieces.empty() || row.pieces.back().token != tokens[at]) row.pieces.push_back({"", tokens[at], column});
      row.pieces.back().text += line[at];
      column += continues_a_character(line[at]) ? 0 : 1;
    }
    at = std::min(line.find_first_not_of(' ', at), line.size());
  }
}

/// The kernel, where a file has other things too; the function under "// Entry point", where it has several.
size_t first_line_worth_seeing(const std::vector<std::string>& lines) {
  const auto is_comment = [](const std::string& line) { return line.starts_with("//"); };
  auto first = std::ranges::find_if(lines, [](const std::string& line) {
    return line.starts_with("__global__") || line.starts_with("// Entry point");
  });
  if (first == lines.end()) {
    first = std::ranges::find_if(lines, [&](const std::string& line) {
      const bool is_diagram = is_comment(line) && line.find("+--") != std::string::npos;
      return is_diagram || !(line.empty() || is_comment(line) || line.starts_with('#') ||
                             line.starts_with("namespace") || line.starts_with("HWY_"));
    });
  }
  while (first != lines.begin() && (is_comment(*std::prev(first)) || std::prev(first)->starts_with("template")))
    --first;
  return first - lines.begin();
}

/// By line number, without comments and spaces.
std::vector<std::string> get_code_lines(const Listing& listing) {
  std::vector<std::string> lines;
  for (const ListingRow& row : listing.rows) {
    lines.resize(std::max(lines.size(), row.line + 1));
    for (const ListingRow::Piece& piece : row.pieces) {
      if (piece.token != Token::comment && piece.token != Token::fault) lines[row.line] += piece.text;
    }
    std::erase(lines[row.line], ' ');
  }
  return lines;
}

}  // namespace

Colour get_token_colour(Token token) {
  constexpr std::array colours{theme::text,
                               theme::muted,
                               theme::both(0xC9A0FF, 0x7A2EC4),
                               theme::both(0x6CB8FF, 0x1462D6),
                               theme::both(0xF2C063, 0x9A5B00),
                               theme::both(0x4FE0B0, 0x00835F),
                               theme::bad};
  return colours.at(static_cast<size_t>(token));
}

Listing make_listing(std::string_view source, size_t columns, const std::vector<Diagnostic>& faults) {
  std::vector<std::string> lines;
  std::istringstream stream{std::string(source)};
  for (std::string line; std::getline(stream, line);) {
    std::erase(line, '\r');
    for (size_t tab = line.find('\t'); tab != std::string::npos; tab = line.find('\t', tab)) line.replace(tab, 1, "  ");
    lines.push_back(line);
  }
  Listing listing;
  const auto first_fault = std::ranges::find_if(faults, &Diagnostic::line);
  const size_t first = first_fault != faults.end() ? std::max<size_t>(std::min(first_fault->line, lines.size()), 6) - 6
                                                   : first_line_worth_seeing(lines);
  columns = std::max<size_t>(columns, 24);
  bool in_comment = false;
  for (size_t index = 0; index < lines.size(); ++index) {
    if (index == first) listing.kernel_row = listing.rows.size();
    add_rows(listing, index + 1, lines[index], tokens_of(lines[index], in_comment), columns);
    if (index >= first && listing.kernel_end == 0 && lines[index].starts_with('}'))
      listing.kernel_end = listing.rows.size();
    for (const Diagnostic& fault : faults) {
      if (std::min(fault.line, lines.size()) != index + 1) continue;
      const std::string words = "  ↑ " + fault.message;
      const size_t row = listing.rows.size();
      add_rows(listing, fault.line, words, std::vector(words.size(), Token::fault), columns);
      listing.rows[row].starts_line = false;
    }
  }
  listing.kernel_end = std::max(listing.kernel_end, listing.kernel_row);
  return listing;
}

std::vector<bool> find_differing_rows(const Listing& listing, const Listing& other) {
  const std::vector<std::string> lines = get_code_lines(listing);
  const std::vector<std::string> other_lines = get_code_lines(other);
  const std::set<std::string_view> shared_lines(other_lines.begin(), other_lines.end());
  std::vector<bool> differs;
  differs.reserve(listing.rows.size());
  for (const ListingRow& row : listing.rows)
    differs.push_back(!lines[row.line].empty() && !shared_lines.contains(lines[row.line]));
  return differs;
}

size_t find_opening_row(const Listing& listing, const std::vector<bool>& differs, size_t visible_count) {
  const auto count_differing = [&](size_t begin, size_t end) {
    const auto get_iterator = [&](size_t row) {
      return differs.begin() + static_cast<ptrdiff_t>(std::min(row, differs.size()));
    };
    return std::count(get_iterator(begin), get_iterator(end), true);
  };
  // A kernel's signature differs by its name alone.
  const size_t end = count_differing(listing.kernel_row, listing.kernel_end) > 1 ? listing.kernel_end : differs.size();
  const auto count_visible = [&](size_t first) { return count_differing(first, std::min(end, first + visible_count)); };
  size_t best = listing.kernel_row;
  for (size_t first = best; first < end; ++first) {
    if (listing.rows[first].starts_line && count_visible(first) > count_visible(best)) best = first;
  }
  return best;
}

}  // namespace gpuworth
