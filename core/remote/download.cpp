#include "core/remote/download.h"

#include "core/io/save/save.h"
#include "core/jobs/current_stop.h"
#include "core/remote/location.h"
#include "core/remote/site.h"

namespace loupe::remote {

void download(std::string_view url, const std::filesystem::path& target, Progress& progress) {
    const StopScope scope(progress.stop());
    const Location location = Location::parse(url);
    const auto save = begin_export(target, false, progress);
    const FileWriter& file = save->create("");
    std::int64_t counted_bytes = 0;
    const auto write = [&](const Reply& head, std::int64_t offset_bytes, std::string_view piece) {
        if (offset_bytes == 0) {
            const std::int64_t size_bytes = head.number_in("content-length").value_or(0);
            if (counted_bytes == 0) progress.expect(size_bytes);
            // What an earlier try brought may be of another version.
            file.resize(0);
            file.require_space(size_bytes);
        }
        file.write_text(offset_bytes, piece);
        const std::int64_t end_bytes = std::max(counted_bytes, offset_bytes + std::ssize(piece));
        progress.advance(end_bytes - std::exchange(counted_bytes, end_bytes));
    };
    try {
        const Reply reply = location.site().get(location.key(), {.sink = write});
        if (reply.status != 200) throw location.site().refusal(reply);
    } catch (const Error& error) {
        throw error.about(location.shown());
    }
    save->commit();
}

}  // namespace loupe::remote
