"""What the books hold, as a catalogue would list it."""

from scoreseek.engine.inventory.entries import Inventory, InventoryEntry
from scoreseek.engine.inventory.exports import export_inventory

__all__ = ["Inventory", "InventoryEntry", "export_inventory"]
