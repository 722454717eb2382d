#pragma once

#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/formats/container.h"

// Nothing here does I/O. Lists of 100,000 names take a fraction of a second.
namespace loupe::compare {

/// At least one side is there.
struct Pair {
    std::optional<Entry> a;
    std::optional<Entry> b;
    /// View expressions; empty for the tensor itself.
    std::string view_a;
    std::string view_b;

    /// A's name, or B's if that is missing or empty.
    const std::string& name() const { return a && (!a->name.empty() || !b) ? a->name : b->name; }
};

/// A name in A that starts with `a` pairs with the name in B that has `b` in its place. Either may be empty.
struct Prefixes {
    std::string a;
    std::string b;

    friend bool operator==(const Prefixes&, const Prefixes&) = default;
};

struct Pairing {
    Prefixes prefixes;
    /// A name in A and a name in B. One that is not in its list makes no pair.
    std::vector<std::pair<std::string, std::string>> by_hand;
};

/// Pairs by hand first, then by the prefixes, then equal names; two lists of one tensor pair whatever the names.
/// An interpretation takes part only if it is paired by hand. The order is A's, followed by what only B has.
std::vector<Pair> pair_up(std::span<const Entry> a, std::span<const Entry> b, const Pairing& pairing = {});

struct PrefixHint {
    Prefixes prefixes;
    /// How many more pairs they make.
    std::int64_t pair_count = 0;
};

/// The prefixes, each empty or ending in '.' or '/', that would pair most of the tensors that are on one side only.
std::optional<PrefixHint> detect_prefixes(std::span<const Pair> pairs);

/// `view`, which gives `shape`, followed by the transposition that makes it `wanted`: "x.T", "x[0].transpose(2, 0, 1)".
/// Nothing unless the two shapes are different permutations of each other.
std::optional<std::string> suggested_view(const std::string& view, const Shape& shape, const Shape& wanted);

}  // namespace loupe::compare
