#include "core/io/matrix/text_file.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <optional>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/units.h"

namespace gpuworth {
namespace {

constexpr size_t longest_line = 256 * mebibyte;

/// Just past the first line end at or after `from`, or `limit` if that comes first.
size_t end_of_line(const InputFile& file, size_t from, size_t limit) {
  for (size_t at = from, step = 256; at < limit; at += step, step = std::min(2 * step, 64 * kibibyte)) {
    const std::string text = file.text(at, std::min(step, limit - at));
    const size_t end = std::min(text.find('\n'), text.find('\r'));
    if (end != std::string::npos) return at + end + 1;
    if (at - from > longest_line) throw InputError("{}: a line is past the limit of 256 MiB", file.path());
  }
  return limit;
}

}  // namespace

TextFile::TextFile(SharedFile file, size_t start)
    : file_(std::move(file)),
      start_(std::max(start, file_->head(3) == byte_order_mark ? byte_order_mark.size() : 0)),
      step_(std::max(mebibyte / 4, file_->size() / 16384)) {
  if (file_->size() > max_text_size) {
    throw InputError("{}: at {}, the file is past the limit of 64 GiB for text", file_->path(),
                     format_bytes(file_->size()));
  }
}

Passage TextFile::passage(size_t index) const {
  const size_t from = start_ + index * step_;
  const size_t to = std::min(from + step_, file_->size());
  const size_t begin = index == 0 ? from : end_of_line(*file_, from - 1, to);
  if (begin == to) return {begin, {}};
  return {begin, file_->text(begin, end_of_line(*file_, to - 1, file_->size()) - begin)};
}

Passage TextFile::next_passage(size_t& index) const {
  Passage found;
  while (found.text.empty() && index < passage_count()) found = passage(index++);
  return found;
}

void TextFile::parse_passages(const std::function<void(size_t, const Passage&)>& parse) const {
  std::mutex mutex;
  std::optional<TextFault> earliest;
  std::atomic<size_t> limit = passage_count();
  std::atomic<size_t> next = 0;
  // Passages are taken in order, so a fault near the top of a long file is reported at once.
  parallel_ranges(std::min(thread_count(), passage_count()), 1, [&](size_t, size_t) {
    for (size_t index = next++; index < limit; index = next++) {
      try {
        parse(index, passage(index));
      } catch (const TextFault& fault) {
        const std::lock_guard lock(mutex);
        if (index < limit) std::tie(limit, earliest) = std::pair(index, fault);
      }
    }
  });
  if (earliest) refuse(*earliest);
}

size_t TextFile::line_at(size_t offset) const {
  size_t line = 1;
  char previous = 0;
  for (size_t at = 0; at < offset; at += mebibyte) {
    for (const char letter : file_->text(at, std::min(mebibyte, offset - at))) {
      line += letter == '\r' || (letter == '\n' && previous != '\r') ? 1 : 0;
      previous = letter;
    }
  }
  return line;
}

void TextFile::refuse(const TextFault& fault) const {
  const std::string column = fault.column == 0 ? "" : fmt::format(", column {}", fault.column);
  throw InputError("{}: line {}{}: {}", file_->path(), line_at(fault.offset), column, fault.cause);
}

std::string excerpt(std::string_view text) {
  constexpr size_t longest = 40;
  // fmt escapes control codes, and bytes that are not UTF-8.
  return fmt::format("{:?}{}", text.substr(0, longest), text.size() > longest ? "..." : "");
}

}  // namespace gpuworth
