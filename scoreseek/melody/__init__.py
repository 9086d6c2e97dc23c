"""Melodies: reading them, drawing them as bar trees and naming the song they belong to."""
