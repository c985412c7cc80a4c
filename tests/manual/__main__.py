from tests.manual.pages import ROOT, stale_pages

for path, text in stale_pages().items():
    path.write_text(text, encoding="utf-8")
    print("wrote", path.relative_to(ROOT))
