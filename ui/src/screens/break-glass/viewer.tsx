import { FileText, FileX, FolderOpen } from "lucide-react";
import { useEffect, useState } from "react";
import { type Api, api, readOnce } from "~/api/control";
import { Empty, Loaded, Notice } from "~/components/states";
import { type Column, Pager, Table, TwoLines } from "~/components/table";
import { useCursor } from "~/components/use-filters";
import { Age } from "~/components/values";
import { formatBytes } from "~/format/number";
import "./viewer.css";

const COLUMNS: Column<Api["TenantFile"]>[] = [
  { header: "File", cell: (file) => <TwoLines below={<Age at={file.created_at} />}>{file.filename}</TwoLines> },
  { header: "Size", width: 88, numeric: true, cell: (file) => formatBytes(file.bytes) },
];

/** Shows a tenant's files as inert text. */
export function Viewer({ session: { id }, onRead }: { session: Api["BreakGlassSession"]; onRead: () => void }) {
  const { after, pager } = useCursor(id);
  const [chosen, setChosen] = useState<string>();
  const list = api.useQuery(
    "get",
    "/api/break-glass/{id}/files",
    { params: { path: { id }, query: { after } } },
    readOnce,
  );
  // The first read starts the clock, and the countdown should appear with the content.
  useEffect(() => {
    if (list.isSuccess) onRead();
  }, [list.isSuccess, onRead]);
  return (
    <Loaded query={list} height={360}>
      {({ files, next }) => (
        <div className="viewer">
          <div className="stack">
            <Table
              label="Files"
              columns={COLUMNS}
              rows={files}
              rowKey={(file) => file.id}
              onOpen={(file) => setChosen(file.id)}
              isSelected={(file) => file.id === chosen}
              empty={
                <Empty icon={FolderOpen} title="No files">
                  This tenant has stored none.
                </Empty>
              }
            />
            {(next || after) && <Pager {...pager(next)} />}
          </div>
          <section className="viewer-content" aria-label="File content">
            {chosen ? (
              <Content id={id} file={chosen} />
            ) : (
              <Empty icon={FileText} title="Choose a file">
                Opening it is recorded in the audit trail.
              </Empty>
            )}
          </section>
        </div>
      )}
    </Loaded>
  );
}

function Content(path: { id: string; file: string }) {
  const read = api.useQuery("get", "/api/break-glass/{id}/files/{file}", { params: { path } }, readOnce);
  return (
    <Loaded query={read}>
      {({ text, truncated }) =>
        text === null ? (
          <Empty icon={FileX} title="Not text">
            The viewer shows only text files.
          </Empty>
        ) : (
          <div className="stack">
            {truncated && <Notice>Only the start of this file is shown.</Notice>}
            <pre className="mono bright">{text}</pre>
          </div>
        )
      }
    </Loaded>
  );
}
