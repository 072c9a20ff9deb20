"""From design images to bound UI trees and working pages."""
