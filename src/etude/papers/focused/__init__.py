"""The experiments of Colaço Carr, Sun and Allen (2025)."""
