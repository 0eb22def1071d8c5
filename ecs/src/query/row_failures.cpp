#include "query/row_failures.hpp"

#include "schema/errors.hpp"

namespace orrery::detail {

// Predicates run ahead of the system's callable, so a later throw may come from a lower row.
void RowFailures::note(const ChunkHeader& chunk, std::uint32_t begin, std::uint32_t end) {
  if (++throws_ >= max_throws) given_up_from_ = std::min(given_up_from_, end);
  if (throws_ != 1 && lowest_row_ < begin) return;
  lowest_row_ = begin;
  const std::string rows =
      end - begin == 1 ? "" : "in the " + std::to_string(end - begin) + " rows from ";
  message_ = current_exception_message() + " (" + rows + "entity " +
             std::to_string(chunk.entities()[begin].id()) + ")";
}

void note_throwing_row(const IterContext& iter, std::size_t row) noexcept {
  if (iter.failures != nullptr) iter.failures->set_throwing_row(static_cast<std::uint32_t>(row));
}

}  // namespace orrery::detail
