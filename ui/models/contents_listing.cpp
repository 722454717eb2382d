// How ContentsModel gets its lines.

#include <QElapsedTimer>

#include <algorithm>

#include "ui/models/contents_model.h"

namespace loupe::ui {

void ContentsModel::relist(const Document& document, std::shared_ptr<Document> successor) {
    const auto found = std::ranges::find(files_, &document, [](const auto& file) { return file->document.get(); });
    if (found == files_.end()) return;
    OpenFile& file = **found;
    background_.release(std::exchange(file.document, std::move(successor)));
    start_listing(file.root);
    file.indexing.reset();
    if (is_filtered()) start_indexing(file);
}

void ContentsModel::start_listing(ContentsNode& node) {
    OpenFile& file = file_of(node);
    const auto so_far = std::make_shared<Lister::Inbox>();
    // Lines that are showing stay until their successors are complete.
    const bool is_first = node.children.empty();
    if (is_first) node.listing = ContentsNode::Listing::Running;
    const auto list = [container = file.document->container(), group = node.entry.name, so_far,
                       is_first](Progress& progress) {
        // Each report sorts all that has come, so they come ever more seldom, and end while they are still cheap.
        constexpr std::size_t most_reported = 20'000;
        std::int64_t next_report_ms = 150;
        QElapsedTimer age;
        age.start();
        std::vector<Entry> entries;
        const auto found = [&](Entry entry) {
            entries.push_back(std::move(entry));
            if (!is_first || entries.size() > most_reported || !age.hasExpired(next_report_ms)) return;
            next_report_ms = 2 * age.elapsed();
            ContentsNode::List lines = fold_entries(entries, group);
            const std::lock_guard lock(so_far->mutex);
            so_far->lines = std::move(lines);
        };
        container->list(group, found, progress.stop());
        return fold_entries(std::move(entries), group);
    };
    file.listings[&node] = {
        so_far, background_.run(
                    Priority::Bulk, list,
                    [this, &node](ContentsNode::List children) { finish_listing(node, std::move(children)); },
                    [this, &node](const Error& error) {
                        node.entry.error = error.what();
                        file_of(node).listings.erase(&node);
                        node.listing = ContentsNode::Listing::Done;
                        emit listed();
                        emit failed(error.what());
                    })};
    partial_timer_.start();
}

void ContentsModel::show_partial_listings() {
    for (const auto& file : files_) {
        for (auto& [node, lister] : file->listings) {
            std::unique_lock lock(lister.so_far->mutex);
            ContentsNode::List lines = std::exchange(lister.so_far->lines, {});
            lock.unlock();
            // That changes the listings, so the others wait for the next turn.
            if (!lines.empty()) return set_children(*node, std::move(lines));
        }
    }
    if (std::ranges::all_of(files_, [](const auto& file) { return file->listings.empty(); })) partial_timer_.stop();
}

void ContentsModel::finish_listing(ContentsNode& node, ContentsNode::List children) {
    file_of(node).listings.erase(&node);
    node.listing = ContentsNode::Listing::Done;
    node.entry.error.clear();
    if (!are_same_lines(node.children, children)) return set_children(node, std::move(children));
    background_.release(std::make_shared<ContentsNode::List>(std::move(children)));
    for (std::vector<ContentsNode*> open{&node}; !open.empty();) {
        const ContentsNode* const above = open.back();
        open.pop_back();
        for (const auto& child : above->children) {
            if (child->kind == ContentsNode::Kind::Folder) open.push_back(child.get());
            if (child->kind == ContentsNode::Kind::Group && child->entry.error.empty() &&
                child->listing != ContentsNode::Listing::NotStarted)
                start_listing(*child);
        }
    }
    if (!is_filtered()) emit dataChanged(index_of(node), index_of(node));
    emit listed();
}

void ContentsModel::set_children(ContentsNode& node, ContentsNode::List children) {
    if (!node.children.empty()) {
        OpenFile& file = file_of(node);
        node.for_each_below([&file](ContentsNode& below) { file.listings.erase(&below); });
        emit replacing_lines();
        if (!is_filtered()) beginRemoveRows(index_of(node), 0, static_cast<int>(node.children.size()) - 1);
        const auto old = std::make_shared<ContentsNode::List>(std::exchange(node.children, {}));
        if (!is_filtered()) endRemoveRows();
        background_.release(old);
    }
    const bool adds_rows = !is_filtered() && !children.empty();
    if (adds_rows) beginInsertRows(index_of(node), 0, static_cast<int>(children.size()) - 1);
    node.adopt(std::move(children));
    if (adds_rows) endInsertRows();
    if (!is_filtered()) emit dataChanged(index_of(node), index_of(node));
    emit listed();
}

}  // namespace loupe::ui
