// How typed code names one member of a struct, as in `&Account::name`, to the untyped core.
#pragma once

#include "orrery/detail/type_key.hpp"

namespace orrery::detail {

template <class R, class V>
Tag<R> owner_tag(V R::* member);
template <class R, class V>
Tag<V> member_tag(V R::* member);
template <auto Member>
using OwnerOf = typename decltype(owner_tag(Member))::Type;
template <auto Member>
using MemberOf = typename decltype(member_tag(Member))::Type;

struct MemberKey {
  const TypeKey* owner;
  const void* (*address_in)(const void* record);
};

template <auto Member>
const void* member_address(const void* record) {
  return &(static_cast<const OwnerOf<Member>*>(record)->*Member);
}

template <auto Member>
inline constexpr MemberKey member_key{&key_of<OwnerOf<Member>>, &member_address<Member>};

}  // namespace orrery::detail
