#pragma once

#include <hdf5.h>

#include <string>
#include <string_view>
#include <utility>

#include "core/tensor/error.h"

namespace loupe::hdf5 {

/// Held around every use of the library, which not every build makes safe from threads. It also sets the library up.
/// Not recursive.
class Turn {
public:
    Turn();
    ~Turn();
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;

    /// Lets those who wait go first. A mutex is not fair, so a loop of turns could otherwise keep it for seconds.
    static void give_way();
};

/// Records why a callback of ours failed, which `take_failure` prefers to the library's account.
void report_cause(const Error& cause);

/// Why the last call failed. Any other call to the library erases that.
Error take_failure();

/// Passes on a result of the library, unless it means failure.
template <class Result>
Result check(Result result) {
    if (static_cast<std::int64_t>(result) < 0) throw take_failure();
    return result;
}

/// Owns an identifier of any kind, or none.
class Id {
public:
    Id() = default;
    /// Throws if `id` means failure.
    explicit Id(hid_t id) : id_(check(id)) {}
    Id(Id&& other) noexcept : id_(other.release()) {}
    Id& operator=(Id&& other) noexcept {
        std::swap(id_, other.id_);
        return *this;
    }
    ~Id() {
        if (id_ >= 0 && H5Idec_ref(id_) < 0) H5Eclear2(H5E_DEFAULT);
    }

    operator hid_t() const { return id_; }
    hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }

private:
    hid_t id_ = H5I_INVALID_HID;
};

#if H5_VERSION_GE(1, 12, 0)
using LinkInfo = H5L_info2_t;
using ObjectInfo = H5O_info2_t;
constexpr auto iterate_links = H5Literate2;
constexpr auto get_link_info = H5Lget_info2;
constexpr auto reclaim_values = H5Treclaim;
#else
using LinkInfo = H5L_info_t;
using ObjectInfo = H5O_info_t;
constexpr auto iterate_links = H5Literate;
constexpr auto get_link_info = H5Lget_info;
constexpr auto reclaim_values = H5Dvlen_reclaim;
#endif

/// `fields` are some of H5O_INFO_ALL.
ObjectInfo info_of(hid_t object, unsigned fields);

/// Where an object's header lies, which is what a reference to it holds.
haddr_t address_of(hid_t object);
/// For a hard link of `group`.
haddr_t address_of(hid_t group, const LinkInfo& link);

}  // namespace loupe::hdf5
