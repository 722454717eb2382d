#include "core/io/windows_calls.h"
// They need windows.h first.
#include <aclapi.h>
#include <sddl.h>

#include <array>
#include <memory>

#include "core/io/platform_files.h"

namespace loupe::platform {
namespace {

struct FreeLocal {
    void operator()(void* memory) const { ::LocalFree(memory); }
};
using LocalMemory = std::unique_ptr<void, FreeLocal>;

PSID own_user() {
    struct Room {
        TOKEN_USER user;
        std::array<std::byte, SECURITY_MAX_SID_SIZE> id;
    };
    static Room room{};
    static const PSID user = [] {
        HANDLE opened = nullptr;
        require(::OpenProcessToken(::GetCurrentProcess(), TOKEN_QUERY, &opened));
        const OwnedHandle token(opened);
        DWORD size = 0;
        require(::GetTokenInformation(token.get(), TokenUser, &room, sizeof room, &size));
        return room.user.User.Sid;
    }();
    return user;
}

/// Who owns a file, and who may use it. The pointers lead into `descriptor`.
struct Security {
    DWORD failure = ERROR_SUCCESS;
    LocalMemory descriptor;
    PSID owner = nullptr;
    PACL access_list = nullptr;
};

Security security_of(const std::filesystem::path& path, DWORD flags) {
    const OwnedHandle entry = try_open(path, READ_CONTROL, flags);
    if (!entry) return {.failure = ::GetLastError()};
    Security found;
    PSECURITY_DESCRIPTOR descriptor = nullptr;
    found.failure =
        ::GetSecurityInfo(entry.get(), SE_FILE_OBJECT, OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION,
                          &found.owner, nullptr, &found.access_list, nullptr, &descriptor);
    found.descriptor.reset(descriptor);
    return found;
}

void adopt_attributes(HANDLE file, const std::filesystem::path& model) {
    constexpr DWORD kept = FILE_ATTRIBUTE_HIDDEN | FILE_ATTRIBUTE_SYSTEM | FILE_ATTRIBUTE_NOT_CONTENT_INDEXED;
    const DWORD attributes = ::GetFileAttributesW(system_path(model).c_str());
    require(attributes != INVALID_FILE_ATTRIBUTES);
    // Its times are zero, which leaves them as they are.
    FILE_BASIC_INFO facts{};
    facts.FileAttributes = (attributes & kept) | FILE_ATTRIBUTE_ARCHIVE;
    ::SetFileInformationByHandle(file, FileBasicInfo, &facts, sizeof facts);
}

}  // namespace

PSECURITY_DESCRIPTOR owner_only_access() {
    static const LocalMemory descriptor = [] {
        wchar_t* user = nullptr;
        require(::ConvertSidToStringSidW(own_user(), &user));
        const LocalMemory user_memory(user);
        // Nothing inherited, and all access for the user and for the system.
        const std::wstring text = L"D:P(A;;FA;;;" + std::wstring(user) + L")(A;;FA;;;SY)";
        PSECURITY_DESCRIPTOR parsed = nullptr;
        require(
            ::ConvertStringSecurityDescriptorToSecurityDescriptorW(text.c_str(), SDDL_REVISION_1, &parsed, nullptr));
        return LocalMemory(parsed);
    }();
    return descriptor.get();
}

void Handle::adopt_access_of(const std::filesystem::path& path) const {
    announce({.kind = FileCall::Kind::SetMetadata, .file = this});
    const HANDLE file = to_handle(native_);
    adopt_attributes(file, path);
    const Security model = security_of(path, 0);
    // File systems without access lists, such as FAT, refuse these calls, and so may a share.
    const auto must_tell = [](DWORD cause) {
        return cause != ERROR_SUCCESS && cause != ERROR_ACCESS_DENIED && !means_unsupported(cause);
    };
    if (must_tell(model.failure)) throw_windows_error(model.failure);
    if (model.failure != ERROR_SUCCESS) return;

    SECURITY_DESCRIPTOR_CONTROL control = 0;
    DWORD revision = 0;
    require(::GetSecurityDescriptorControl(model.descriptor.get(), &control, &revision));
    const SECURITY_INFORMATION inheritance = (control & SE_DACL_PROTECTED) != 0 ? PROTECTED_DACL_SECURITY_INFORMATION
                                                                                : UNPROTECTED_DACL_SECURITY_INFORMATION;
    // Each right is asked for alone and only now, since a share may grant writing without either.
    const auto set = [&](DWORD right, SECURITY_INFORMATION what) {
        const OwnedHandle entitled(::ReOpenFile(file, READ_CONTROL | right, share_everything, 0));
        if (!entitled) return ::GetLastError();
        return ::SetSecurityInfo(entitled.get(), SE_FILE_OBJECT, what, model.owner, nullptr, model.access_list,
                                 nullptr);
    };
    const DWORD cause = set(WRITE_DAC, DACL_SECURITY_INFORMATION | inheritance);
    if (must_tell(cause)) throw_windows_error(cause);
    if (model.owner != nullptr) set(WRITE_OWNER, OWNER_SECURITY_INFORMATION);
}

bool has_trusted_owner(const std::filesystem::path& entry, const std::filesystem::path& subject) {
    const Security own = security_of(entry, FILE_FLAG_OPEN_REPARSE_POINT);
    if (own.failure != ERROR_SUCCESS && !means_unsupported(own.failure)) throw_windows_error(own.failure);
    // A file system without owners names nobody, or everybody.
    if (own.owner == nullptr || ::EqualSid(own.owner, own_user()) != FALSE) return true;
    for (const WELL_KNOWN_SID_TYPE trusted : {WinWorldSid, WinBuiltinAdministratorsSid, WinLocalSystemSid}) {
        if (::IsWellKnownSid(own.owner, trusted) != FALSE) return true;
    }
    const Security other = security_of(subject, 0);
    return other.owner != nullptr && ::EqualSid(own.owner, other.owner) != FALSE;
}

}  // namespace loupe::platform
