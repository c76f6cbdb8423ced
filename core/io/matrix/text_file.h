#pragma once

#include <functional>
#include <string>

#include "core/base/units.h"
#include "core/io/matrix/matrix_file.h"

namespace gpuworth {

constexpr size_t max_text_size = 64 * gibibyte;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// Whole lines of a file.
struct Passage {
  size_t offset = 0;
  std::string text;

  /// Where a view of `text` begins in the file.
  [[nodiscard]] size_t offset_of(std::string_view part) const { return offset + (part.data() - text.data()); }
};

/// What is wrong at a byte of the file. Only the one that is reported is worth counting lines for.
struct TextFault {
  size_t offset = 0;
  size_t column = 0;  ///< From 1; 0 blames the whole line.
  std::string cause;
};

/// A text file from some line on, cut into passages that can be parsed side by side.
class TextFile {
 public:
  /// A byte-order mark is left out.
  explicit TextFile(SharedFile file, size_t start = 0);

  [[nodiscard]] const InputFile& file() const { return *file_; }
  [[nodiscard]] size_t passage_count() const { return divide_up(size(), step_); }
  /// Bytes from the start.
  [[nodiscard]] size_t size() const { return file_->size() - start_; }
  /// The lines that begin in one stretch of the file, so it is empty within a long line.
  [[nodiscard]] Passage passage(size_t index) const;
  /// The first from `index` that is not empty, if any. Moves `index` past it.
  Passage next_passage(size_t& index) const;
  /// Calls `parse` for every passage, on every core, and reports the earliest `TextFault` that it throws.
  void parse_passages(const std::function<void(size_t index, const Passage& passage)>& parse) const;

  /// From 1.
  [[nodiscard]] size_t line_at(size_t offset) const;
  [[noreturn]] void refuse(const TextFault& fault) const;

 private:
  SharedFile file_;
  size_t start_;
  size_t step_;
};

/// Text from a file, in quotes, made short and safe to print.
std::string excerpt(std::string_view text);

}  // namespace gpuworth
