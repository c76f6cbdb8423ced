#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "app/ui/theme.h"
#include "core/backend/compiler_log.h"

/// Source code in C++, CUDA, OpenCL C or GLSL, made ready to show.
namespace gpuworth {

enum class Token { plain, comment, keyword, type, number, parallel, fault };
Colour get_token_colour(Token token);

struct ListingRow {
  struct Piece {
    std::string text;
    Token token;
    size_t column;
  };

  size_t line;  ///< From 1. A line that is wrapped has several rows.
  bool starts_line;
  std::vector<Piece> pieces;
};

struct Listing {
  std::vector<ListingRow> rows;
  size_t kernel_row = 0;  ///< Where there is most to see: a fault, or else the kernel.
  size_t kernel_end = 0;
};

/// No row is longer than `columns`. A fault gets rows under its line.
Listing make_listing(std::string_view source, size_t columns, const std::vector<Diagnostic>& faults);

/// For each row, whether its line has code that no line of `other` has.
std::vector<bool> find_differing_rows(const Listing& listing, const Listing& other);
/// The first row from which `visible_count` rows show the most that differs: in the kernel, if that differs.
size_t find_opening_row(const Listing& listing, const std::vector<bool>& differs, size_t visible_count);

}  // namespace gpuworth
