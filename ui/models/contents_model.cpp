#include "ui/models/contents_model.h"

#include <QRegularExpression>

#include <algorithm>

#include "ui/common/text.h"
#include "ui/models/places.h"

namespace loupe::ui {

using Kind = ContentsNode::Kind;
using Listing = ContentsNode::Listing;

ContentsModel::ContentsModel(Background& background, const Overviews& overviews)
    : background_(background), overviews_(overviews) {
    connect(&overviews, &Overviews::changed, this, &ContentsModel::flags_changed);
    partial_timer_.setInterval(100);
    connect(&partial_timer_, &QTimer::timeout, this, &ContentsModel::show_partial_listings);
}

ContentsModel::~ContentsModel() = default;

void ContentsModel::add(std::shared_ptr<Document> document) {
    auto file = std::make_shared<OpenFile>();
    file->document = std::move(document);
    file->root.kind = Kind::File;
    file->root.listing = Listing::NotStarted;
    file->root.row = static_cast<int>(files_.size());
    beginInsertRows({}, file->root.row, file->root.row);
    files_.push_back(file);
    endInsertRows();
    fetchMore(index_of(file->root));
    if (is_filtered()) start_indexing(*file);
}

void ContentsModel::remove(const Document& document) {
    const auto found = std::ranges::find(files_, &document, [](const auto& file) { return file->document.get(); });
    if (found == files_.end()) return;
    beginRemoveRows({}, (*found)->root.row, (*found)->root.row);
    std::shared_ptr<OpenFile> file = *found;
    for (auto later = files_.erase(found); later != files_.end(); ++later) --(*later)->root.row;
    endRemoveRows();
    file->listings.clear();
    file->indexing.reset();
    background_.release(std::move(file));
}

void ContentsModel::refresh_files() {
    for (const auto& file : files_) emit dataChanged(index_of(file->root), index_of(file->root));
}

void ContentsModel::set_filter(const QString& text) {
    // "768×64" and "(768, 64)" are shapes as well.
    QString plain = text.toLower().replace(QRegularExpression(R"((?<=\d)\s*[×,]\s*(?=\d))"), "x");
    plain.replace(QRegularExpression(R"([×,()\[\]])"), " ");
    std::vector<std::string> words;
    for (const QString& word : plain.simplified().split(' ', Qt::SkipEmptyParts)) words.push_back(word.toStdString());
    if (words == words_) return;
    beginResetModel();
    words_ = std::move(words);
    apply_filter();
    endResetModel();
    for (const auto& file : files_) {
        if (is_filtered()) start_indexing(*file);
    }
}

bool ContentsModel::has_no_match() const {
    return is_filtered() &&
           std::ranges::all_of(files_, [](const auto& file) { return file->search_index && file->matches.empty(); });
}

void ContentsModel::start_indexing(OpenFile& file) {
    if (file.indexing) return;
    const auto finish = [this, &file](SearchIndex search_index) {
        beginResetModel();
        file.search_index = std::move(search_index);
        apply_filter();
        endResetModel();
    };
    file.indexing = background_.run(
        Priority::Bulk,
        [document = file.document](Progress& progress) {
            SearchIndex search_index{flat_entries(document->tensors(progress.stop()))};
            for (const auto& node : search_index.tensors) search_index.texts.push_back(search_text(node->entry));
            return search_index;
        },
        finish,
        [this, finish](const Error& error) {
            finish({});
            emit failed(error.what());
        });
}

void ContentsModel::apply_filter() {
    for (const auto& file : files_) {
        file->matches.clear();
        if (!is_filtered() || !file->search_index) continue;
        for (std::size_t i = 0; i < file->search_index->texts.size(); ++i) {
            const std::string& text = file->search_index->texts[i];
            if (!std::ranges::all_of(words_,
                                     [&](const std::string& word) { return text.find(word) != std::string::npos; }))
                continue;
            ContentsNode* node = file->search_index->tensors[i].get();
            node->parent = &file->root;
            node->row = static_cast<int>(file->matches.size());
            file->matches.push_back(node);
        }
    }
}

std::shared_ptr<Document> ContentsModel::document_at(const QModelIndex& index) const {
    return file_of(node_at(index)).document;
}

bool ContentsModel::is_expanded(const QModelIndex& index) const {
    const ContentsNode& node = node_at(index);
    return node.kind != Kind::Tensor && file_of(node).expanded.contains({node.kind, node.entry.name});
}

void ContentsModel::set_expanded(const QModelIndex& index, bool expanded) {
    const ContentsNode& node = node_at(index);
    if (expanded) {
        file_of(node).expanded.emplace(node.kind, node.entry.name);
    } else {
        file_of(node).expanded.erase({node.kind, node.entry.name});
    }
}

const Overview::Item* ContentsModel::flagged_at(const QModelIndex& index) const {
    const ContentsNode& node = node_at(index);
    const Overview& overview = overviews_.of(*file_of(node).document);
    if (node.kind == Kind::Tensor) return overview.flagged(node.entry.name);
    return overview.worst_under(node.entry.name + (node.kind == Kind::Group ? "/" : ""));
}

QModelIndex ContentsModel::nearest(const Document& document, const std::string& name) const {
    const auto file = std::ranges::find(files_, &document, [](const auto& open) { return open->document.get(); });
    if (file == files_.end()) return {};
    QModelIndex found = index_of((*file)->root);
    for (int row = 0; row < rowCount(found);) {
        const QModelIndex child = index(row++, 0, found);
        const ContentsNode& node = node_at(child);
        if (node.kind == Kind::Tensor && node.entry.name == name) return child;
        if (node.kind != Kind::Tensor && name.starts_with(node.entry.name + (node.kind == Kind::Group ? "/" : ""))) {
            found = child;
            row = 0;
        }
    }
    return found;
}

ContentsModel::OpenFile& ContentsModel::file_of(const ContentsNode& node) const {
    const ContentsNode* root = &node;
    while (root->parent != nullptr) root = root->parent;
    return *files_[root->row];
}

QModelIndex ContentsModel::index_of(const ContentsNode& node) const {
    return createIndex(node.row, 0, &node);
}

QModelIndex ContentsModel::index(int row, int column, const QModelIndex& parent) const {
    if (row < 0 || column != 0 || row >= rowCount(parent)) return {};
    if (!parent.isValid()) return index_of(files_[row]->root);
    return index_of(is_filtered() ? *files_[parent.row()]->matches[row] : *node_at(parent).children[row]);
}

QModelIndex ContentsModel::parent(const QModelIndex& child) const {
    return child.isValid() && node_at(child).parent != nullptr ? index_of(*node_at(child).parent) : QModelIndex();
}

int ContentsModel::rowCount(const QModelIndex& parent) const {
    if (!parent.isValid()) return static_cast<int>(files_.size());
    const ContentsNode& node = node_at(parent);
    return static_cast<int>(is_filtered() && node.kind == Kind::File ? file_of(node).matches.size()
                                                                     : node.children.size());
}

bool ContentsModel::hasChildren(const QModelIndex& parent) const {
    return rowCount(parent) > 0 || (parent.isValid() && !is_filtered() && node_at(parent).listing != Listing::Done);
}

bool ContentsModel::canFetchMore(const QModelIndex& parent) const {
    return parent.isValid() && node_at(parent).listing == Listing::NotStarted;
}

void ContentsModel::fetchMore(const QModelIndex& parent) {
    if (canFetchMore(parent)) start_listing(node_at(parent));
}

QVariant ContentsModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    const ContentsNode& node = node_at(index);
    const Document& document = *file_of(node).document;
    switch (role) {
        case Qt::DisplayRole:
            if (node.kind == Kind::File) return path_text(document.path().filename());
            return node.label.empty() ? path_text(document.path().stem()) : text_of(node.label);
        case Qt::ToolTipRole: return plain_tooltip(tooltip(node));
        case Qt::AccessibleDescriptionRole:
        case DetailRole: return detail(node);
        case UnsavedRole: return node.kind == Kind::File && document.is_modified();
        default: return {};
    }
}

QString ContentsModel::detail(const ContentsNode& node) const {
    if (node.kind == Kind::Tensor) {
        const QString text =
            (node.entry.shape ? shape_text(*node.entry.shape) + "  " : "") + text_of(short_dtype_name(node.entry));
        return text.isEmpty() ? "unreadable" : text;
    }
    const OpenFile& file = file_of(node);
    if (is_filtered()) return file.search_index ? count_text(std::ssize(file.matches)) + " found" : "searching…";
    if (!node.entry.error.empty()) return "unreadable";
    if (node.listing != Listing::Done) return node.listing == Listing::Running ? "listing…" : "";
    if (node.kind == Kind::File && file.document->size_bytes() > 0)
        return size_text(static_cast<double>(file.document->size_bytes()));
    if (node.kind == Kind::Folder && node.element_count > 0) return short_count_text(node.element_count);
    return counted(std::ssize(node.children), "item");
}

QString ContentsModel::tooltip(const ContentsNode& node) const {
    const Document& document = *file_of(node).document;
    const Entry& entry = node.entry;
    QStringList lines{node.kind == Kind::File ? place_text(document) : text_of(entry.name)};
    if (node.kind == Kind::File) lines << text_of(document.format().name) + ". A click shows its overview.";
    if (node.kind == Kind::Folder)
        lines << counted(node.tensor_count, "tensor") + ", " + short_count_text(node.element_count) + " elements";
    if (entry.shape) lines << shape_text(*entry.shape) + " " + text_of(entry.dtype_name).left(400);
    if (!entry.encoding.empty()) lines << "Stored as " + text_of(entry.encoding);
    if (entry.is_interpretation) lines << "Not stored: what the entries beside it mean";
    if (!entry.link_target.empty()) lines << "A link to " + text_of(entry.link_target);
    lines << text_of(entry.error);
    lines.removeAll(QString());
    return lines.join('\n');
}

}  // namespace loupe::ui
