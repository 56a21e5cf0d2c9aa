"""The experiments of Lee and Seo (2023)."""
