#include "orrery/select.hpp"
#include "query/matcher.hpp"

namespace orrery::detail {

SelectParam::SelectParam(Signature& outer, const ParamInfo* const* infos,
                         void (*narrow)(Signature&))
    : SelectParam(outer, Signature(*outer.world), infos, narrow) {}

SelectParam::SelectParam(Signature& outer, Signature inner, const ParamInfo* const* infos,
                         void (*narrow)(Signature&))
    : params_(infos, inner) {
  narrow(inner);
  outer.has_second_query = true;
  const auto rows = std::make_shared<const Terms>(inner.terms);
  for (const Access& access : inner.accesses) {
    outer.use_anywhere(*access.type, access.writes);
    outer.accesses.back().rows = rows;
  }
  matcher_ = std::make_shared<Matcher>(*outer.storage, inner.terms);
}

SelectParam::~SelectParam() = default;

void SelectParam::prepare(const IterContext& /*iter*/, std::size_t /*jobs*/) {
  matcher_->refresh();
  matcher_->narrow();
}

void SelectParam::visit_ranges(Scratch& scratch, RangeVisitor visitor) const {
  matcher_->each_range(scratch, Matcher::Evaluation::batched, visitor);
}

std::size_t SelectParam::count(Scratch& scratch) const {
  std::size_t rows = 0;
  visit_ranges(scratch, [&](const IterContext& iter) { rows += iter.end - iter.begin; });
  return rows;
}

}  // namespace orrery::detail
