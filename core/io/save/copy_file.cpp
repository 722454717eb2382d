#include "core/io/save/copy_file.h"

#include <algorithm>
#include <vector>

#include "core/io/replacement.h"

namespace loupe {
namespace {

/// Small enough for smooth progress and a quick cancel.
constexpr std::int64_t copy_step_bytes = std::int64_t{8} << 20;

void for_each_data_extent(const File& file, const std::function<void(platform::Extent)>& visit) {
    for (std::int64_t offset_bytes = 0; auto data = file.handle().next_data(offset_bytes);) {
        if (data->offset_bytes >= file.size_bytes()) return;
        data->size_bytes = std::min(data->size_bytes, file.size_bytes() - data->offset_bytes);
        visit(*data);
        offset_bytes = data->offset_bytes + data->size_bytes;
    }
}

void copy_extent(const File& original, const platform::Handle& copy, platform::Extent extent, Progress& progress) {
    std::vector<std::byte> buffer;
    while (extent.size_bytes > 0) {
        const std::int64_t step_bytes = std::min(extent.size_bytes, copy_step_bytes);
        std::int64_t copied_bytes =
            buffer.empty() ? copy.try_copy(original.handle(), {extent.offset_bytes, step_bytes}) : 0;
        // Whatever stopped the system's copy, a plain one either works or reports the true cause.
        if (copied_bytes == 0) {
            buffer.resize(static_cast<std::size_t>(step_bytes));
            original.read(extent.offset_bytes, buffer);
            copy.write(extent.offset_bytes, buffer);
            copied_bytes = step_bytes;
        }
        copy.start_sync({extent.offset_bytes, copied_bytes});
        extent = {extent.offset_bytes + copied_bytes, extent.size_bytes - copied_bytes};
        progress.advance(copied_bytes);
    }
}

}  // namespace

void copy_content(const File& original, const platform::Handle& copy, const std::filesystem::path& path,
                  std::string_view name, Progress& progress) {
    const platform::FileStatus before = original.handle().status();
    std::int64_t done_bytes = 0;
    if (before.size_bytes != original.size_bytes() || !copy.try_reflink(original.handle())) {
        std::int64_t data_bytes = 0;
        for_each_data_extent(original, [&](platform::Extent data) { data_bytes += data.size_bytes; });
        require_room(path, data_bytes, name);
        copy.resize(original.size_bytes());
        for_each_data_extent(original, [&](platform::Extent data) {
            progress.advance(data.offset_bytes - done_bytes);
            copy_extent(original, copy, data, progress);
            done_bytes = data.offset_bytes + data.size_bytes;
        });
    }
    progress.advance(original.size_bytes() - done_bytes);
    if (original.was_written()) {
        throw Error(ErrorKind::Conflict, original.name() + ": another program changed the file; open it again")
            .about(name);
    }
}

}  // namespace loupe
