// Reductions let a parallel system produce one result. Each job folds its own rows, the jobs are
// combined in order, and the result replaces a member of a resource when the system ends. The
// result therefore has the same bits at any number of workers.
//
//   each([](const Health& health, Count<&Totals::healthy> healthy) {
//     healthy.add(health.current > 50);
//   });
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <vector>

#include "orrery/detail/member_pointer.hpp"
#include "orrery/detail/param.hpp"

namespace orrery {
namespace detail {

/// The fold of Sum and Count.
template <class V>
struct Add {
  static constexpr V identity{};
  constexpr V operator()(const V& a, const V& b) const { return static_cast<V>(a + b); }
};

/// The fold of Min.
template <class V>
struct Minimum {
  static constexpr V identity = std::numeric_limits<V>::max();
  constexpr V operator()(const V& a, const V& b) const { return b < a ? b : a; }
};

/// The fold of Max.
template <class V>
struct Maximum {
  static constexpr V identity = std::numeric_limits<V>::lowest();
  constexpr V operator()(const V& a, const V& b) const { return a < b ? b : a; }
};

}  // namespace detail

/// A reduction that folds with `Fold{}(accumulator, value)`, starting from `Fold::identity`.
template <auto Member, class Fold>
class Reduce {
 public:
  using Result = detail::MemberOf<Member>;

  explicit Reduce(Result& accumulator) : accumulator_(&accumulator) {}
  void add(const Result& value) const { *accumulator_ = Fold{}(*accumulator_, value); }

 private:
  Result* accumulator_;
};

template <auto Member>
using Sum = Reduce<Member, detail::Add<detail::MemberOf<Member>>>;
/// With no values, Min gives the type's greatest finite value, and Max gives its lowest.
template <auto Member>
using Min = Reduce<Member, detail::Minimum<detail::MemberOf<Member>>>;
template <auto Member>
using Max = Reduce<Member, detail::Maximum<detail::MemberOf<Member>>>;

/// A reduction that counts. Within a job it counts in 32 bits, which vectorises far better than a
/// Sum in 64.
template <auto Member>
class Count {
  static_assert(std::is_integral_v<detail::MemberOf<Member>>, "count into an integer");

 public:
  explicit Count(std::uint32_t& accumulator) : accumulator_(&accumulator) {}
  void add(bool counts = true) const { *accumulator_ += counts ? 1 : 0; }
  template <class V>
    requires std::is_arithmetic_v<V>
  void add(V /*amount*/) const {
    static_assert(sizeof(V) == 0, "Count adds one or none, by a bool; to add an amount, use Sum");
  }

 private:
  std::uint32_t* accumulator_;
};

namespace detail {

/// One job's partial result. It is wrapped in a struct because threads cannot write to separate
/// elements of a vector<bool>.
template <class Partial>
struct JobResult {
  Partial value;
};

/// Serves any reduction as a parameter: keeps a partial result for each job, and combines them when
/// the system ends.
template <auto Member, class Handle, class Partial, class Fold>
class ReductionParam : public ParamBase {
  using Resource = OwnerOf<Member>;
  using Result = MemberOf<Member>;
  static_assert(HasRole<Resource, Role::resource>, "a reduction goes into a member of a resource");

 public:
  static constexpr unsigned call_sites = in_system;

  explicit ReductionParam(Signature& signature) {
    const Type& type = type_in<Resource>(signature);
    auto* const resource = static_cast<Resource*>(resource_record(*signature.storage, type));
    result_ = &(resource->*Member);
    signature.use_member(type, result_);
  }

  void prepare(const IterContext& /*iter*/, std::size_t jobs) {
    if (jobs > partials_.size()) partials_ = std::vector<JobResult<Partial>>(jobs);
    jobs_ = jobs;
    for (std::size_t job = 0; job < jobs; ++job) {
      partials_[job].value = static_cast<Partial>(Fold::identity);
    }
  }
  void finish() {
    Result result = Fold::identity;
    for (std::size_t job = 0; job < jobs_; ++job) {
      result = Fold{}(result, static_cast<Result>(partials_[job].value));
    }
    *result_ = result;
  }

  class Fetch {
   public:
    Fetch(ReductionParam& param, const IterContext& iter)
        : partial_(param.partials_[iter.job_index].value),
          finished_(partial_),
          with_row_(partial_) {}
    Fetch(const Fetch&) = delete;
    Fetch& operator=(const Fetch&) = delete;
    /// Saves the result of the completed rows, so that a row that throws contributes nothing.
    ~Fetch() { partial_ = finished_; }

    Handle load(void* const* /*columns*/, std::size_t /*row*/) {
      with_row_ = finished_;
      return Handle(with_row_);
    }
    void store(void* const* /*columns*/, std::size_t /*row*/) { finished_ = with_row_; }

   private:
    Partial& partial_;
    Partial finished_;
    Partial with_row_;
  };

 private:
  Result* result_;
  std::vector<JobResult<Partial>> partials_;
  std::size_t jobs_ = 0;
};

template <auto Member, class Fold>
struct Param<Reduce<Member, Fold>>
    : ReductionParam<Member, Reduce<Member, Fold>, MemberOf<Member>, Fold> {
  using ReductionParam<Member, Reduce<Member, Fold>, MemberOf<Member>, Fold>::ReductionParam;
};

template <auto Member>
struct Param<Count<Member>>
    : ReductionParam<Member, Count<Member>, std::uint32_t, Add<MemberOf<Member>>> {
  using ReductionParam<Member, Count<Member>, std::uint32_t, Add<MemberOf<Member>>>::ReductionParam;
};

}  // namespace detail
}  // namespace orrery
