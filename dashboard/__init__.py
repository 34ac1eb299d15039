"""The Streamlit app. Pages lay out, and `core` computes."""
