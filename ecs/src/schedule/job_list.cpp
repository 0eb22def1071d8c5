#include "schedule/job_list.hpp"

#include <algorithm>
#include <bit>

namespace orrery::detail {
namespace {

/// Results depend on where jobs are cut, so this size is part of the stored format.
constexpr std::size_t min_job_rows = 1024;
static_assert(min_job_rows % ChangeSummary::region_size == 0, "two jobs must not share a region");

/// Returns the size of a job that starts `rows_before` rows into its archetype. The first jobs are
/// small, so that a few thousand rows spread over the workers. Later jobs grow until their columns
/// are long but still stay in the cache from one fused system to the next.
std::uint32_t job_rows(std::size_t rows_before) {
  return static_cast<std::uint32_t>(
      std::clamp<std::size_t>(std::bit_floor(rows_before / 4), min_job_rows, max_job_rows));
}

/// Whether one of the system's rows can change another, and so make it match in the same run.
bool changes_own_matches(const Signature& signature) {
  return signature.serial && std::ranges::any_of(signature.accesses, [&](const Access& access) {
           return access.writes && access.scope == Access::Scope::anywhere &&
                  std::ranges::count(signature.terms.changed, access.type) != 0;
         });
}

}  // namespace

void list_slices(System& system) {
  SystemRun& run = system.run;
  Matcher& matcher = *system.matcher;
  const bool settled = !changes_own_matches(system.signature);
  const bool skips_unchanged = settled && matcher.filters_table_changes();
  matcher.refresh();
  matcher.narrow(settled);
  const bool narrowed = matcher.candidates().found();
  const std::span<const Candidate> candidates = matcher.candidates().rows();
  auto next = candidates.begin();
  std::uint32_t number = 0;
  run.rows = 0;
  matcher.each_chunk([&](const Chunk& chunk) {
    // Skips the candidates of chunks that a change filter has ruled out.
    while (next != candidates.end() && *next < Candidate(chunk, 0)) ++next;
    for (std::uint32_t begin = 0, end = 0; begin < chunk.size; begin = end, ++number) {
      end = std::min(begin + job_rows(chunk.rows_before + begin), chunk.size);
      const auto first = next;
      while (next != candidates.end() && next->chunk == &chunk && next->row < end) ++next;
      if (narrowed && first == next) continue;
      if (skips_unchanged && !matcher.may_have_changes(chunk, begin, end)) continue;
      run.slices.push_back({&chunk,
                            begin,
                            end,
                            number,
                            {first, next},
                            {chunk.archetype->listing, chunk.rows_before + begin}});
      run.rows += run.slices.back().rows();
    }
  });
  run.jobs = run.slices.size();
  run.numbered_jobs = number;
}

}  // namespace orrery::detail
