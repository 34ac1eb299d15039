"""Browse, import, export and remove products."""

import streamlit as st

from core.catalogue import Product
from dashboard import session
from dashboard.labels.charts import MAX_BARS, count_bars
from dashboard.widgets import cards
from dashboard.widgets.exporter import exporter
from dashboard.widgets.filters import field_filters
from dashboard.widgets.importer import importer
from dashboard.widgets.items import product_photos
from dashboard.widgets.messages import errors_shown, literal
from dashboard.widgets.paging import page_of

PAGE = 24
GIVEN = {"person": "  (given by a person)", "model": "  (filled by a model)"}

catalogue = session.catalogue()
products = catalogue.products


@st.dialog("Product", width="medium")
def show(product: Product) -> None:
    with errors_shown():
        st.subheader(literal(product.name), anchor=False)
        product_photos(catalogue, product)
        shown = {"id": product.id, **product.fields}
        st.text("\n".join(f"{k}: {v}{GIVEN.get(product.origin(k), '')}" for k, v in shown.items()))
        if len(product.variants) > 1:
            st.dataframe([each.as_json() for each in product.variants])
        if product.link:
            st.link_button("View in shop", product.link)
        if others := products.same_style(product)[:PAGE]:
            st.caption("More of this style")
            cards.grid(cards.product_card(catalogue, other) for other in others)
        if session.is_owner():
            if product.id not in products and st.button("Put it back on sale"):
                catalogue.add(product.id)
                st.rerun()
            with st.popover("Remove…"):
                if st.button("Delete the product and its photos", type="primary"):
                    catalogue.remove(product.id)
                    st.rerun()


st.title(literal(catalogue.name))
st.caption(f"{len(products):,} products, {len(products.photos):,} photos")
with st.expander("Import products", expanded=not products, icon=":material/upload:"):
    importer(catalogue)
with st.expander("Export", icon=":material/download:"):
    exporter(catalogue)
listing = products
if session.is_owner() and (archived := catalogue.archived):
    listing = (
        archived if st.toggle(f"Show the {len(archived):,} that are not on sale") else products
    )
if not listing:
    st.info("This catalogue has no products yet.")
    st.stop()
counts = st.expander("Counts by field", icon=":material/bar_chart:", on_change="rerun")
if counts.open and listing.fields:
    tally = listing.fields[counts.selectbox("Field", list(listing.fields), width=260)]
    counts.plotly_chart(count_bars(tally))
    cut = f", of which the {MAX_BARS} commonest are drawn" * (len(tally) > MAX_BARS)
    counts.caption(
        f"Values: {len(tally):,}{cut}. Products with none: {len(listing) - tally.total():,}."
    )
elif counts.open:
    counts.caption("These products have no fields. Import a table to add some.")

with st.container(horizontal=True, vertical_alignment="bottom"):
    words = st.text_input("Find by name, id or field", width=280)
    found = listing.find(words, field_filters(listing))
    shown = page_of(found, PAGE)
if not found:
    st.info("No product fits these words and filters.")
with st.container(horizontal=True):
    for product in shown:
        with st.container(width=150, gap=None):
            st.html(cards.product_card(catalogue, product))
            if st.button("Details", key=f"details {product.id}", type="tertiary"):
                show(product)
