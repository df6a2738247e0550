"""The plugins that come with mcframe. Like anyone's, they import only `mcframe.plugin`."""
