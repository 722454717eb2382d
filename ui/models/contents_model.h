#pragma once

#include <QAbstractItemModel>
#include <QTimer>

#include <map>
#include <mutex>
#include <set>

#include "core/document/document.h"
#include "ui/common/background.h"
#include "ui/models/contents_node.h"
#include "ui/models/overview.h"

namespace loupe::ui {

/// The open files and what is in them. A group is listed in the background when it is first opened, and
/// a slow one shows what it has so far.
/// Under a filter, each file shows its matching tensors as a flat list.
class ContentsModel : public QAbstractItemModel {
    Q_OBJECT

public:
    enum Role { DetailRole = Qt::UserRole, UnsavedRole };

    ContentsModel(Background& background, const Overviews& overviews);
    ~ContentsModel() override;

    void add(std::shared_ptr<Document> document);
    void remove(const Document& document);
    /// Lists the file anew, from `successor`, which may be the same document. What is open stays open.
    void relist(const Document& document, std::shared_ptr<Document> successor);
    /// After an edit or a save.
    void refresh_files();

    /// Each word must be in a tensor's name, dtype or shape.
    void set_filter(const QString& text);
    bool is_filtered() const { return !words_.empty(); }
    /// Whether the filter has been through every file, and found nothing.
    bool has_no_match() const;

    static ContentsNode& node_at(const QModelIndex& index) {
        return *static_cast<ContentsNode*>(index.internalPointer());
    }
    std::shared_ptr<Document> document_at(const QModelIndex& index) const;
    bool is_expanded(const QModelIndex& index) const;
    void set_expanded(const QModelIndex& index, bool expanded);
    /// The line's tensor if it has a flag, or else the worst with NaN or Inf below the line. Null if there is none.
    const Overview::Item* flagged_at(const QModelIndex& index) const;
    /// That tensor's line, or else the nearest line above it that is known so far.
    QModelIndex nearest(const Document& document, const std::string& name) const;

    QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
    QModelIndex parent(const QModelIndex& child) const override;
    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& /*parent*/ = {}) const override { return 1; }
    bool hasChildren(const QModelIndex& parent = {}) const override;
    bool canFetchMore(const QModelIndex& parent) const override;
    void fetchMore(const QModelIndex& parent) override;
    QVariant data(const QModelIndex& index, int role = Qt::DisplayRole) const override;

signals:
    /// Lines are about to give way to others, and `listed` follows.
    void replacing_lines();
    /// More of a file is known.
    void listed();
    void flags_changed();
    void failed(const QString& message);

private:
    struct SearchIndex {
        ContentsNode::List tensors;
        std::vector<std::string> texts;
    };
    struct Lister {
        struct Inbox {
            std::mutex mutex;
            ContentsNode::List lines;
        };

        std::shared_ptr<Inbox> so_far;
        Job job;
    };
    struct OpenFile {
        std::shared_ptr<Document> document;
        ContentsNode root;
        std::map<ContentsNode*, Lister> listings;
        std::set<std::pair<ContentsNode::Kind, std::string>> expanded;
        std::optional<Job> indexing;
        std::optional<SearchIndex> search_index;
        std::vector<ContentsNode*> matches;
    };

    OpenFile& file_of(const ContentsNode& node) const;
    QModelIndex index_of(const ContentsNode& node) const;
    void start_listing(ContentsNode& node);
    void show_partial_listings();
    void finish_listing(ContentsNode& node, ContentsNode::List children);
    void set_children(ContentsNode& node, ContentsNode::List children);
    void start_indexing(OpenFile& file);
    void apply_filter();
    QString detail(const ContentsNode& node) const;
    QString tooltip(const ContentsNode& node) const;

    Background& background_;
    const Overviews& overviews_;
    std::vector<std::shared_ptr<OpenFile>> files_;
    std::vector<std::string> words_;
    QTimer partial_timer_;
};

}  // namespace loupe::ui
