"""A student uploads spectra to lesson 19, and downloads each specimen's cluster."""

import pandas as pd
from browsing import open_lesson, serving, watched_page
from playwright.sync_api import expect

from wavelab.datasets import mixture_classes


def retype(page, cell, old, new):
    cell.locator(".cm-line", has_text=old).click()
    for key in ("End", "Shift+Home"):
        page.keyboard.press(key)
    page.keyboard.insert_text(new)


def test_a_student_uploads_spectra_and_downloads_their_clusters(browser, tmp_path):
    spectra = mixture_classes(24, 100, 4, replicates=2, separation=10, rng=1)
    table = pd.DataFrame(spectra.X, columns=900 + 2 * pd.RangeIndex(100))
    table.insert(0, "oil", [f"oil {specimen}" for specimen in spectra.groups])
    table = table.sample(frac=1, random_state=0)
    upload, patience = tmp_path / "my oils.csv", {"timeout": 300_000}
    table.to_csv(upload, index=False)

    with (
        serving(["lab", "--no-browser"], tmp_path, every_cell=True) as lab,
        watched_page(browser, 1366, 900) as page,
    ):
        open_lesson(page, lab, "00_start.ipynb")
        with page.expect_file_chooser() as chooser:
            page.locator("[data-jp-item-name=uploader]").click()
        chooser.value.set_files(upload)
        listing = page.locator(".jp-DirListing-item")
        expect(listing.filter(has_text="my oils.csv")).to_have_count(1, **patience)

        open_lesson(page, lab, "19_clustering_curves.ipynb")  # an upload may open a tab of its own
        settings = page.locator(".jp-CodeCell", has_text="clusters = ")
        retype(page, settings, "file = None", 'file = "my oils.csv"')
        retype(page, settings, "groups = ", 'groups = "oil"')
        retype(page, settings, "clusters = ", "clusters = 4")
        page.get_by_role("menuitem", name="Run", exact=True).click()
        page.locator('.lm-Menu [data-command="notebook:run-all-below"]').click()

        outputs = page.locator(".jp-OutputArea")
        expect(outputs.get_by_text("Saved as my oils-clusters.csv")).to_have_count(1, **patience)
        expect(outputs.get_by_text("Specimens: 24")).to_have_count(1)
        expect(outputs.get_by_text("The chains agree.")).to_have_count(1)
        plots = page.locator(".jp-CodeCell", has_text="your_model.plot")
        expect(plots.locator(".jp-OutputArea img")).to_have_count(2)

        page.locator("[data-command='filebrowser:refresh']").click()
        listing.filter(has_text="my oils-clusters.csv").click(button="right")
        with page.expect_download() as download:
            page.locator('.lm-Menu [data-command="filebrowser:download"]').click()
        taken = pd.read_csv(download.value.path())

    assert taken.columns.tolist() == ["curve", "oil", "cluster", "probability"]
    assert taken.oil.tolist() == table.oil.tolist()
    assert taken.cluster.tolist() == pd.factorize(spectra.labels[table.index])[0].tolist()
    assert taken.probability.min() > 0.9
